select * from {{ source('record', 'alerts') }} order by recorded_at
