with windows as materialized (
    select total_by, method, name, cutoff, scale, squared_scale, {{ window_sums() }}
    from {{ ref('level_backtests') }}
    group by all
),

-- Each cutoff published the method that had been best before it.
with_published as (
    from windows
    union all
    select * replace ('published' as method)
    from windows semi join {{ ref('reconciliations') }} using (method, cutoff)
),

scores as (
    select total_by, method, {{ scores() }}, count(distinct name) as groups
    from with_published
    group by total_by, method
)

select
    total_by,
    rank() over (partition by total_by order by crps::float, wql::float) as rank,
    scores.* exclude (total_by),
    1 - {{ ratio('crps', "max(crps) filter (method = 'seasonal_naive') over (partition by total_by)") }}
        as skill
from scores
order by groups, total_by, rank, method != 'published', method
