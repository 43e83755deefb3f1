with cells as (
    select
        model, interval_method, tier, {{ series_group() }} as series_group, cutoff, ds,
        least(floor(confidence * 10), 9) as bin,
        count(*) as scored,
        sum(confidence) as predicted,
        sum(({{ absolute_error() }} <= tolerance * abs(q50))::double) as landed
    from {{ ref('backtests') }}
    cross join {{ ref('current_run') }}
    where confidence is not null
    group by all
),

outcomes as (
    {{ clustered_shares('cells', ['model', 'interval_method', 'bin'], {'landed': 'landed'}) }}
),

predictions as (
    select
        model, interval_method, {{ tier_or_all() }} as tier, bin,
        sum(predicted) / sum(scored) as predicted
    from cells
    group by model, interval_method, rollup (tier), bin
)

select
    model, interval_method, tier,
    bin / 10 as confidence_low,
    (bin + 1) / 10 as confidence_high,
    predicted,
    share as observed,
    {{ wilson('-') }} as observed_low,
    {{ wilson('+') }} as observed_high,
    scored,
    effective_rows,
    is_published
from outcomes
join predictions using (model, interval_method, tier, bin)
join {{ ref('candidates') }} using (model, interval_method)
order by is_published desc, model, interval_method, tier, bin
