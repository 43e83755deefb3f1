select * from {{ source('results', 'lead_time_demand') }}
