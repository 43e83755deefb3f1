with outcomes as (
    {{ clustered_shares(ref('confidence_cells'), ['model', 'interval_method', 'bin'], {'landed': 'landed'}) }}
),

predictions as (
    select
        model, interval_method, {{ tier_or_all() }} as tier, bin,
        sum(predicted) / sum(scored) as predicted
    from {{ ref('confidence_cells') }}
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
