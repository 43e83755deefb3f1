select distinct * from {{ source('results', 'candidates') }}
order by is_published desc, model, interval_method
