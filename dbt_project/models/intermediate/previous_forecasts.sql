{{ config(materialized='ephemeral') }}

-- The latest run that has met an actual. A rerun on the same data has the same one before it.
with previous as (
    select run_id from {{ ref('live_readings') }} order by is_replay, cutoff desc limit 1
)

select
    unique_id, ds,
    {% for column in ['mean', 'q025', 'q10', 'q50', 'q90', 'q975'] %}
        {{ column }} * coalesce(factor, 1) as {{ column }},
    {% endfor %}
from {{ source('record', 'published') }}
semi join previous using (run_id)
left join {{ ref('unit_factors') }} using (run_id, unique_id)
