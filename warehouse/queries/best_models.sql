-- Which models are best, and which cannot be told from the best?
select rank, model, interval_method, mase, crps, skill, is_tied_with_best
from leaderboard
join model_ranks using (model, interval_method, tier)
where tier = 'all'
order by rank;
