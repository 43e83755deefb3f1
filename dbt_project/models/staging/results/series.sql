select * from {{ source('results', 'series') }}
