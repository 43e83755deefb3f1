-- How far ahead does the published forecast still beat seasonal naive?
select step, mase, skill
from accuracy_by_step
join candidates using (model, interval_method)
where is_published and tier = 'all'
order by step;
