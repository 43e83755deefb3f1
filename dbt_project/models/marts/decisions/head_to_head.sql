-- Every series has the published forecast's backtests, so no sample is needed here.
with theirs as (
    from {{ ref('backtests') }}
    semi join (from {{ ref('candidates') }} where reach = 'given') using (model, interval_method)
),

ours as (
    select backtests.* replace (theirs.model as model)
    from {{ ref('backtests') }} as backtests
    semi join (from {{ ref('candidates') }} where is_published) using (model, interval_method)
    join theirs using (unique_id, cutoff, ds)
),

windows as materialized (
    select *
    from (
        select model, is_ours, unique_id, cutoff, {{ window_sums() }}
        from (select *, true as is_ours from ours union all select *, false from theirs)
        group by all
    )
    join {{ ref('origins') }} using (unique_id, cutoff)
),

scores as (
    select model, is_ours, {{ tier_or_all() }} as tier, {{ scores() }}
    from windows
    group by model, is_ours, rollup (tier)
),

leads as (
    select
        model, {{ tier_or_all() }} as tier,
        sum(absolute_error) filter (not is_ours)::float
            - sum(absolute_error) filter (is_ours)::float as lead
    from windows
    group by model, rollup (tier), unique_id
),

wins as (
    select model, tier, count(*) as series, count(*) filter (lead > 0) as series_won
    from leads
    group by all
)

select
    model, tier,
    if(yours.crps is null, 'mase', 'crps') as measure,
    1 - coalesce({{ ratio('ours.crps', 'yours.crps') }}, {{ ratio('ours.mase', 'yours.mase') }})
        as saving,
    case sign(coalesce(yours.crps - ours.crps, yours.mase - ours.mase)::decimal(38, 9))
        when 1 then 'truecast'
        when -1 then model
    end as winner,
    {% for score in ['mase', 'crps', 'bias', 'coverage_80'] %}
        ours.{{ score }}, yours.{{ score }} as your_{{ score }},
    {% endfor %}
    series, series_won, ours.scored
from (from scores where is_ours) as ours
join (from scores where not is_ours) as yours using (model, tier)
join wins using (model, tier)
order by tier != 'all', tier, model
