select *, (settings ->> 'as_of') is not null as is_replay
from {{ source('record', 'runs') }}
order by started_at
