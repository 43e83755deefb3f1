with baseline as (
    select model, interval_method
    from {{ ref('candidates') }}
    where model = 'seasonal_naive'
    order by interval_method in (
        select interval_method from {{ ref('candidates') }} where is_published
    ) desc, interval_method
    limit 1
),

sampled as materialized (
    select
        backtests.*, is_published,
        reach in ('all', 'sample') as is_fast,
        reach = 'given' as is_given,
        baseline.model is not null as is_baseline
    from {{ ref('sampled_backtests') }} as backtests
    join {{ ref('candidates') }} using (model, interval_method)
    left join baseline using (model, interval_method)
),

-- The rows that every fast candidate forecast. A slow one's gaps take none away.
-- Where the user brought forecasts, only the rows that those have.
shared as (
    select
        unique_id, cutoff, ds,
        max({{ absolute_error() }}) filter (is_baseline) as baseline_error,
        max({{ crps() }}) filter (is_baseline) as baseline_loss,
        max({{ crps() }}) filter (is_published) as published_loss
    from sampled
    group by all
    having count(*) filter (is_fast)
            = (select count(distinct (model, interval_method)) from sampled where is_fast)
        and bool_or(is_given) = (select bool_or(is_given) from sampled)
)

select * exclude (is_fast, is_given, is_published)
from sampled
join shared using (unique_id, cutoff, ds)
