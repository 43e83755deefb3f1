with forecast as (
    select unique_id, lead_time, service_level, is_count, mean, {{ order_up_to() }} as level
    from {{ ref('lead_time_demand') }}
    where y is null
),

changes as (
    select unique_id, sum(final - overrides.forecast) as change
    from {{ current_overrides() }} as overrides
    join forecast using (unique_id)
    where step <= lead_time
    group by all
),

-- An override that adds demand keeps the safety stock, and one that takes some away shrinks it.
targets as (
    select
        unique_id, lead_time, service_level,
        mean + coalesce(change, 0) as demand,
        if(change < 0 and mean > 0, level * round(demand / mean, 12), level + coalesce(change, 0)) as exact,
        if(is_count, round(exact), exact) as order_up_to
    from forecast
    left join changes using (unique_id)
),

-- A series that has stopped has no target, and needs nothing.
needs as (
    select
        unique_id, lead_time, service_level, on_hand, on_order, pack_size, minimum,
        coalesce(demand, 0) as demand,
        coalesce(order_up_to, 0) as order_up_to,
        round(coalesce(order_up_to, 0) - on_hand - coalesce(on_order, 0), 9) as shortfall
    from {{ ref('series') }}
    left join targets using (unique_id)
    left join {{ ref('stock') }} using (unique_id)
    where exists (from targets)
)

select
    unique_id, order_up_to,
    case
        when shortfall <= 0 then 0
        when shortfall > 0 and pack_size is null then greatest(shortfall, minimum)
        when shortfall > 0 then ceil(round(greatest(shortfall, minimum) / pack_size, 9)) * pack_size
    end as quantity,
    lead_time, service_level, demand,
    order_up_to - demand as safety_stock,
    on_hand, on_order
from needs
order by unique_id
