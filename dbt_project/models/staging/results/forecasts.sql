select * from {{ source('results', 'forecasts') }}
