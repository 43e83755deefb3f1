-- A reading is what one date showed at one step ahead: what a later run sees as it arrives.
with readings as (
    select {{ tier_or_all() }} as tier, step, cutoff, {{ measure_rows() }}
    from {{ ref('backtest_cells') }}
    semi join (from {{ ref('candidates') }} where is_published) using (model, interval_method)
    where {{ is_regular() }}
    group by rollup (tier), step, cutoff
),

steps as (
    select
        tier, step, measure,
        sum(numerator) / sum(denominator) as promised,
        sum(noise) / sum(denominator) as noise,
        var_pop(numerator / denominator) * count(*) as squares,
        count(*) as cutoffs,
        sum(scored)::bigint as scored
    from readings
    where denominator > 0
    group by all
),

-- A step has too few readings to show its own swing, so steps pool theirs in units of noise.
-- Dividing by the degrees of freedom less 2 gives Student's variance, wider where they are few.
swings as (
    select
        tier, measure,
        sum(squares / (noise * noise)) / greatest(sum(cutoffs - 1) - 2, 0.25) as variance
    from steps
    where noise > 0
    group by all
    having sum(cutoffs - 1) >= 2
)

select
    tier, step, measure, promised,
    noise * sqrt(variance * (1 + 1 / cutoffs)) as swing,
    noise,
    scored
from steps
left join swings using (tier, measure)
order by tier, measure, step
