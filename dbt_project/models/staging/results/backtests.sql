select * from {{ source('results', 'backtests') }}
