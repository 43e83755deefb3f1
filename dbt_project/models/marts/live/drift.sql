{% set slight = 0.02 %}

-- Only the latest forecast to meet actuals is judged, so that drift clears once forecasts adapt.
with newest as (
    from {{ ref('live_readings') }}
    where measure in ('coverage_80', 'symmetric_bias', 'capped_mase')
    qualify rank() over (order by is_replay, cutoff desc) = 1
),

series_groups as (
    select
        tier, measure, series_group,
        sum(numerator) as numerator,
        sum(denominator) as denominator,
        sum(promised * denominator) as promised,
        sum(swing * denominator) as swing,
        sum(noise * denominator) as noise,
        sum(scored) as scored,
        sum(scored) / count(distinct step) as series
    from newest
    where swing is not null and denominator > 0
    group by all
),

outcomes as (
    select *, sum(numerator) over tier_measure / sum(denominator) over tier_measure as observed
    from series_groups
    window tier_measure as (partition by tier, measure)
),

-- Chance has two parts: which series these happen to be, and the swing from date to date that
-- all series share. A few series cannot show the first, so their noise is its floor.
judged as (
    select
        tier, measure, observed,
        sum(promised) / sum(denominator) as promised,
        3 * sqrt(
            greatest(
                sum(pow(numerator - observed * denominator, 2)) / nullif(1 - 1 / count(*), 0),
                pow(sum(noise), 2) / sum(series)
            ) + pow(sum(swing), 2)
        ) / sum(denominator) as margin,
        sum(scored)::bigint as scored
    from outcomes
    group by tier, measure, observed
)

select
    tier,
    case measure when 'coverage_80' then 'coverage' when 'capped_mase' then 'accuracy' else 'bias' end
        as measure,
    observed, promised, margin,
    -- Smaller errors than promised are no cause for alarm, nor is a change too slight to act on,
    -- which a large panel tells from chance.
    if(judged.measure = 'capped_mase', observed - promised, abs(observed - promised))
        > greatest(margin, {{ slight }}) as is_drifting,
    if(tier = 'all', 'Over all series', 'In ' || tier) || ', ' || case judged.measure
        when 'coverage_80' then format(
            '80% intervals covered {:.0f}% of the newest actuals; the backtest promised {:.0f}%',
            100 * observed, 100 * promised
        )
        when 'symmetric_bias' then format(
            'the typical forecast ran {:.1f}% {} the newest actuals; the backtest promised {:+.1f}%',
            100 * abs(observed), if(observed > 0, 'above', 'below'), 100 * promised
        )
        else format(
            'capped MASE on the newest actuals was {:.2f}; the backtest promised {:.2f}',
            observed, promised
        )
    end || case
        when is_drifting then '. That is beyond chance.'
        when abs(observed - promised) <= margin then '. Chance could explain the difference.'
        when abs(observed - promised) <= {{ slight }} then '. That is too little to matter.'
        else '. That is better than promised.'
    end as message,
    scored
from judged
order by tier != 'all', tier, measure
