select
    origins.*,
    case
        when volume > bounds[2] then 'high'
        when volume > bounds[1] then 'medium'
        else 'low'
    end as volume_band
from {{ source('results', 'origins') }} as origins
join {{ ref('volume_thirds') }} using (cutoff)
