select * from {{ source('results', 'stock') }}
