-- Which series put the most volume at risk through forecast error?
select unique_id, tier, demand_class, volume, wql, bias, confidence
from series_scores
join series using (unique_id)
where is_published
order by wql * volume desc
limit 20;
