{{ config(tags='large') }}

select unique_id, ds, mean as forecast, coalesce(final, mean) as final, reason, author
from {{ ref('forecasts') }}
left join {{ current_overrides() }} using (unique_id, ds)
