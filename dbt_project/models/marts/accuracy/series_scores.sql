{{ config(tags='by_shard') }}

with windows as (
    select model, interval_method, unique_id, cutoff, {{ window_sums() }}
    from {{ ref('backtests') }}
    group by all
)

select model, interval_method, unique_id, {{ scores() }}, is_published
from windows
join {{ ref('origins') }} using (unique_id, cutoff)
join {{ ref('candidates') }} using (model, interval_method)
group by all
