-- A rerun on the same data publishes the same dates again. The last word is the one scored.
with standing_runs as (
    select run_id, max(cutoff) as run_cutoff
    from {{ source('record', 'published') }}
    join {{ ref('runs') }} using (run_id)
    where step = 1
    group by run_id, started_at
    qualify started_at = max(started_at) over (partition by run_cutoff)
),

first_cutoffs as (
    select unique_id, min(cutoff) as first_cutoff
    from {{ source('record', 'published') }}
    where step = 1
    group by unique_id
),

actuals as materialized (
    select unique_id, ds, y
    from {{ ref('observations') }}
    join first_cutoffs using (unique_id)
    where ds > first_cutoff and y is not null
),

cells as (
    select run_id, tier, {{ series_group() }} as series_group, step, ds, {{ cell_sums() }}
    from {{ source('record', 'published') }}
    join actuals using (unique_id, ds)
    where ds <= (select max(last_ds) from {{ ref('series') }})
    group by all
),

readings as (
    select run_id, {{ tier_or_all() }} as tier, series_group, step, ds, {{ measure_rows() }}
    from cells
    group by run_id, rollup (tier), series_group, step, ds
)

select readings.* exclude (noise), run_cutoff as cutoff, promised, swing, promise.noise
from readings
join standing_runs using (run_id)
left join {{ source('record', 'promised') }} as promise using (run_id, tier, step, measure)
