select * from {{ source('results', 'total_backtests') }}
