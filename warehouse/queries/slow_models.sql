-- Would a slow model have beaten the published forecast on the few series it ran on?
select model, series, skill_vs_published, win_rate_vs_published
from leaderboard
where tier = 'all' and rank is null
order by skill_vs_published desc;
