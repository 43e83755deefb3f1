select * from {{ source('results', 'estimates') }}
