select earlier.run_id, unique_id, product(factor) as factor
from {{ source('record', 'rescaled') }}
join {{ ref('runs') }} as later using (run_id)
join {{ ref('runs') }} as earlier on earlier.started_at < later.started_at
where later.status = 'succeeded' and earlier.status = 'succeeded'
group by all
