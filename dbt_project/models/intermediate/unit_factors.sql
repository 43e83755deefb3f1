-- A replay that was only put on record changes no unit of the warehouse's, so its own is undone.
select
    earlier.run_id, unique_id,
    product(if(later.status = 'replayed', 1 / factor, factor)) as factor
from {{ source('record', 'rescaled') }}
join {{ ref('runs') }} as later using (run_id)
join {{ ref('runs') }} as earlier
    on later.status = 'succeeded' and earlier.started_at < later.started_at
    or later.status = 'replayed' and earlier.run_id = later.run_id
where earlier.status in ('succeeded', 'replayed')
group by all
