{{ config(tags='large') }}

select * from {{ source('results', 'backtests') }}
