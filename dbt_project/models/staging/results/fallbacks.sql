select * from {{ source('results', 'fallbacks') }}
