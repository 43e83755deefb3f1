select distinct * from {{ source('results', 'choices') }} order by cutoff, tier
