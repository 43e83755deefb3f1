-- Only the latest forecast to meet actuals is judged, so that drift clears once forecasts adapt.
with newest as (
    from {{ ref('live_readings') }}
    where measure in ('coverage_80', 'bias', 'mase')
    qualify cutoff = max(cutoff) over ()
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
    case measure when 'coverage_80' then 'coverage' when 'mase' then 'accuracy' else measure end
        as measure,
    observed, promised, margin,
    -- Smaller errors than promised are no cause for alarm.
    if(judged.measure = 'mase', observed - promised, abs(observed - promised)) > margin
        as is_drifting,
    if(tier = 'all', 'Over all series', 'In ' || tier) || ', ' || case judged.measure
        when 'coverage_80' then format(
            '80% intervals covered {:.0f}% of the newest actuals; the backtest promised {:.0f}%',
            100 * observed, 100 * promised
        )
        when 'bias' then format(
            'forecasts ran {:.1f}% {} the newest actuals; the backtest promised a bias of {:+.1f}%',
            100 * abs(observed), if(observed > 0, 'above', 'below'), 100 * promised
        )
        else format(
            'MASE on the newest actuals was {:.2f}; the backtest promised {:.2f}', observed, promised
        )
    end || if(is_drifting, '. That is beyond chance.', '. That is no cause for alarm.') as message,
    scored
from judged
order by tier != 'all', tier, measure
