select model, interval_method, tier
from {{ ref('leaderboard') }}
group by all
having count(*) > 1
