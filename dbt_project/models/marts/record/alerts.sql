select * from {{ source('record', 'alerts') }} order by raised_at
