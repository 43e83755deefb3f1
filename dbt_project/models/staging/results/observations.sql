{{ config(tags='large') }}

select * from {{ source('results', 'observations') }}
