select * from {{ source('results', 'level_backtests') }}
