{{ config(database='scratch', contract={'enforced': false}) }}

select cutoff, quantile_disc(volume, [1 / 3, 2 / 3]) as bounds
from {{ source('results', 'origins') }}
group by cutoff
