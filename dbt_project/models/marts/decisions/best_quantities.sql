{{ config(tags='large') }}

select
    unique_id, ds, step,
    {{ best_quantity() }} as quantity,
    q50,
    underage_cost / (underage_cost + overage_cost) as service_level
from {{ ref('forecasts') }}
join {{ ref('series') }} using (unique_id)
cross join {{ current_run() }}
where underage_cost is not null and overage_cost is not null
