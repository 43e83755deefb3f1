select unique_id
from {{ ref('series') }}
left join (from {{ ref('forecasts') }} where step = 1) using (unique_id)
group by unique_id
having count(step) != 1
