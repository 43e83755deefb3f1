-- A fixed sample keeps this quick however many runs the record holds.
with sample as (
    select unique_id from {{ ref('series') }} order by hash(unique_id) limit 5000
),

medians as materialized (
    select run_id, unique_id, cutoff, ds, tier, q50 * coalesce(factor, 1) as q50
    from {{ source('record', 'published') }}
    semi join sample using (unique_id)
    left join {{ ref('unit_factors') }} using (run_id, unique_id)
    union all
    select run_id, unique_id, cutoff, ds, tier, q50
    from {{ ref('forecasts') }}
    semi join sample using (unique_id)
    cross join {{ current_run() }}
),

-- A replay takes its place by its cutoff, unless another run stands for that one.
deliveries as (
    select
        run_id, started_at,
        if(is_replay, cutoff, max(cutoff) filter (not is_replay) over (order by started_at)) as place
    from (select run_id, max(cutoff) as cutoff from medians group by run_id)
    join {{ ref('runs') }} using (run_id)
    qualify not is_replay or row_number() over (partition by cutoff order by is_replay, started_at desc) = 1
),

successions as (
    select *, lag(run_id) over (order by place, started_at) as previous_run_id from deliveries
),

changes as (
    select
        successions.*, later.tier, later.unique_id,
        later.q50 - earlier.q50 as change,
        abs(earlier.q50) as size
    from successions
    join medians as later using (run_id)
    join medians as earlier
        on earlier.run_id = previous_run_id
        and earlier.unique_id = later.unique_id
        and earlier.ds = later.ds
)

select
    run_id, previous_run_id, {{ tier_or_all() }} as tier,
    {{ ratio('sum(abs(change))', 'sum(size)') }} as revision,
    {{ ratio('sum(change)', 'sum(size)') }} as net_revision,
    count(distinct unique_id) as series,
    count(*) as scored
from changes
group by place, started_at, run_id, previous_run_id, rollup (tier)
order by place, started_at, tier
