-- Does the published 80% interval hold in each tier?
select tier, coverage, coverage_low, coverage_high, verdict
from reliability
join calibration using (model, interval_method, tier, is_published)
where is_published and level = 80
order by tier;
