select * from {{ source('record', 'quality_checks') }} order by checked_at
