-- How did the latest runs end, and what did they raise?
select started_at, runs.status, series, list(name order by name) filter (name is not null) as alerts
from runs
left join alerts using (run_id)
group by started_at, runs.status, series
order by started_at desc
limit 10;
