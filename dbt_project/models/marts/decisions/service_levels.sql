with outcomes as (
    select *, {{ order_up_to() }} as stock from {{ ref('lead_time_demand') }} where y is not null
)

select
    model, {{ tier_or_all() }} as tier,
    avg(service_level) as service_level,
    avg((y <= stock + 1e-9 * abs(stock))::double) as achieved_service_level,
    1 - {{ ratio('sum(greatest(y - stock, 0))', 'sum(y)') }} as fill_rate,
    avg(stock) as stock,
    avg(greatest(stock - y, 0)) as left_over,
    count(*) as scored
from outcomes
group by model, rollup (tier)
order by {{ tier_or_all() }} != 'all', tier, model = 'seasonal_naive'
