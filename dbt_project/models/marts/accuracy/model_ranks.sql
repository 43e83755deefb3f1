-- A series counts once, whatever its cutoffs, as they overlap. Losses tie as on the leaderboard.
with losses as (
    select model, interval_method, {{ tier_or_all() }} as tier, unique_id, sum(loss)::float as loss
    from {{ ref('compared_windows') }}
    group by model, interval_method, rollup (tier), unique_id
),

places as (
    select
        model, interval_method, tier,
        (rank() over contest + count(*) over contest) / 2 as place
    from losses
    semi join (from {{ ref('leaderboard') }} where rank is not null) using (model, interval_method, tier)
    window contest as (partition by tier, unique_id order by loss)
),

mean_ranks as (
    select
        model, interval_method, tier,
        avg(place) as mean_rank,
        avg(place * place) as mean_square,
        count(*) as series
    from places
    group by all
),

tests as (
    select
        tier,
        count(*) as models,
        min(mean_rank) as best_rank,
        -- The spread between models over the spread of all places, which allows for ties.
        coalesce((models - 1) * max(series) * {{
            ratio('var_pop(mean_rank)', 'avg(mean_square) - pow((models + 1) / 2, 2)')
        }}, 0) as friedman_statistic,
        {{ normal_range_95('models') }} * sqrt(models * (models + 1) / 12 / max(series))
            as critical_difference
    from mean_ranks
    group by tier
)

select
    model, interval_method, tier,
    mean_rank,
    mean_rank - critical_difference / 2 as rank_low,
    mean_rank + critical_difference / 2 as rank_high,
    critical_difference,
    friedman_statistic,
    {{ chi_squared_tail('friedman_statistic', 'models - 1') }} as friedman_pvalue,
    friedman_pvalue >= 0.05 or mean_rank - best_rank <= critical_difference as is_tied_with_best,
    series
from mean_ranks
join tests using (tier)
order by tier != 'all', tier, mean_rank, model, interval_method
