-- A forecast from before where its series had already got to was made with its actuals in,
-- unless it is a replay's.
with origins as materialized (
    select
        run_id, unique_id, cutoff, started_at, is_replay,
        not is_replay and cutoff < max(cutoff) filter (not is_replay)
            over (partition by unique_id order by started_at) as is_hindsight
    from {{ source('record', 'published') }}
    join {{ ref('runs') }} using (run_id)
    where step = 1
),

-- A rerun on the same data publishes the same dates again. The last word is the one scored.
standing_runs as (
    select run_id, is_replay, max(cutoff) as run_cutoff
    from origins
    group by run_id, is_replay, started_at
    having avg(is_hindsight::int) < 0.5
    qualify row_number() over (partition by run_cutoff order by is_replay, started_at desc) = 1
),

first_cutoffs as (
    select unique_id, min(cutoff) as first_cutoff from origins group by unique_id
),

actuals as materialized (
    select unique_id, ds, y
    from {{ ref('observations') }}
    join first_cutoffs using (unique_id)
    where ds > first_cutoff and y is not null
),

outcomes as (
    select published.*, y / coalesce(factor, 1) as y -- in the unit of the forecast
    from {{ source('record', 'published') }} as published
    join actuals using (unique_id, ds)
    left join {{ ref('unit_factors') }} using (run_id, unique_id)
    anti join (from origins where is_hindsight) using (run_id, unique_id)
    where ds <= (select max(last_ds) from {{ ref('series') }})
),

cells as (
    select run_id, tier, {{ series_group() }} as series_group, step, ds, {{ cell_sums() }}
    from outcomes
    group by all
),

readings as (
    select run_id, {{ tier_or_all() }} as tier, series_group, step, ds, {{ measure_rows() }}
    from cells
    group by run_id, rollup (tier), series_group, step, ds
)

select readings.* exclude (noise), run_cutoff as cutoff, promised, swing, promise.noise, is_replay
from readings
join standing_runs using (run_id)
left join {{ source('record', 'promised') }} as promise using (run_id, tier, step, measure)
