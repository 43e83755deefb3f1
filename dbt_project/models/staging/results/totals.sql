select * from {{ source('results', 'totals') }}
order by total_by, name, last_step, first_step
