with orders as (
    select *, {{ best_quantity() }} as quantity
    from {{ ref('compared_rows') }}
    cross join {{ current_run() }}
    where underage_cost is not null and overage_cost is not null and {{ has_every_quantile() }}
),

outcomes as materialized (
    select
        model, interval_method, tier, unique_id, cutoff, ds, is_baseline,
        greatest(overage_cost * (quantity - y), underage_cost * (y - quantity)) as cost,
        y <= quantity as is_met
    from orders
),

baseline as (
    select unique_id, cutoff, ds, cost as baseline_cost from outcomes where is_baseline
)

select
    model, interval_method, {{ tier_or_all() }} as tier,
    avg(cost) as cost,
    1 - {{ ratio('sum(cost)', 'sum(baseline_cost)') }} as saving,
    avg(is_met::double) as achieved_service_level,
    count(*) as scored
from outcomes
left join baseline using (unique_id, cutoff, ds)
group by model, interval_method, rollup (tier)
order by {{ tier_or_all() }} != 'all', tier, saving desc, model, interval_method
