-- What total is expected on each date? Means add up; quantiles do not.
-- For intervals, run with --total-by all and read the table totals.
select ds, sum(mean) as expected, count(*) as series
from forecasts
join series using (unique_id)
where status = 'active'
group by ds
order by ds;
