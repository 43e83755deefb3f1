select * from {{ source('results', 'reconciliations') }}
order by cutoff
