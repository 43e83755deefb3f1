select * from {{ source('results', 'observations') }}
