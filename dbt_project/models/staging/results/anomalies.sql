select * from {{ source('results', 'anomalies') }}
