with thirds as (
    select cutoff, quantile_disc(volume, [1 / 3, 2 / 3]) as bounds
    from {{ source('results', 'origins') }}
    group by cutoff
)

select
    origins.*,
    case
        when volume > bounds[2] then 'high'
        when volume > bounds[1] then 'medium'
        else 'low'
    end as volume_band
from {{ source('results', 'origins') }} as origins
join thirds using (cutoff)
