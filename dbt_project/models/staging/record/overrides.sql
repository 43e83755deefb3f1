select * from {{ source('record', 'overrides') }}
