with targets as (
    select unique_id, lead_time, service_level, mean as demand, {{ order_up_to() }} as order_up_to
    from {{ ref('lead_time_demand') }}
    where y is null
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
