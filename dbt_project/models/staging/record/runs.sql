select * from {{ source('record', 'runs') }} order by started_at
