{{ config(tags='by_shard', meta={'grain': 'model, interval_method, tier, series_group, cutoff, ds, bin'}) }}

select
    model, interval_method, tier, {{ series_group() }} as series_group, cutoff, ds,
    least(floor(confidence * 10), 9) as bin,
    count(*) as scored,
    sum(confidence) as predicted,
    sum(({{ absolute_error() }} <= tolerance * abs(q50))::double) as landed
from {{ ref('backtests') }}
cross join {{ current_run() }}
where confidence is not null
group by all
