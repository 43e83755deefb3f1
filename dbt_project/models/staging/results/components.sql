select * from {{ source('results', 'components') }}
