{{ config(materialized='ephemeral') }}

select
    run_id,
    (settings ->> 'tolerance')::double as tolerance,
    (settings ->> 'overage_cost')::double as overage_cost,
    (settings ->> 'underage_cost')::double as underage_cost
from {{ ref('runs') }}
where status = 'succeeded' -- a later run that stopped has no results of its own
order by started_at desc
limit 1
