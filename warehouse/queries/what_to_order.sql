-- How much should be ready for the next period? Needs a run with costs.
select unique_id, ds, quantity, quantity - q50 as safety_stock
from best_quantities
where step = 1
order by quantity desc
limit 20;
