-- What total is expected on each date? Means add up; quantiles do not.
select ds, sum(mean) as expected, count(*) as series
from forecasts
join series using (unique_id)
where status = 'active'
group by ds
order by ds;
