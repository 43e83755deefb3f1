with levels as (
    select
        total_by,
        period,
        max(last_step - first_step + 1) as periods,
        unnest({{ intervals().keys() | list }}) as level,
        unnest([{% for level in intervals() %}avg({{ is_covered(level) }}::double), {% endfor %}])
            as coverage,
        unnest([{% for level in intervals() %}sum({{ width(level) }}), {% endfor %}])
            / nullif(sum(abs(y)), 0) as relative_width,
        count(*) as scored,
        count(distinct cutoff) as cutoffs
    from {{ ref('total_backtests') }}
    group by total_by, period, if(period is null, last_step - first_step, null)
)

select
    total_by, periods, level, level / 100 as nominal, coverage, relative_width, scored, cutoffs,
    period
from levels
order by total_by, periods, period, level
