-- Which actuals fell furthest outside the backtest's 95% interval?
select unique_id, ds, y, q025, q975, greatest(q025 - y, y - q975) / scale as scaled_miss
from backtests
join origins using (unique_id, cutoff)
join candidates using (model, interval_method)
where is_published and step = 1 and y not between q025 and q975
order by scaled_miss desc
limit 20;
