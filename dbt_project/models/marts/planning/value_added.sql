-- Of several runs on the same data, the last one's overrides are scored.
with outcomes as (
    select
        coalesce(author, '') as author, coalesce(reason, '') as reason, y,
        unnest([1, 2, 3]) as place,
        unnest([naive, forecast, final]) * coalesce(factor, 1) as mean
    from {{ ref('overrides') }}
    semi join {{ ref('live_readings') }} using (run_id)
    join {{ ref('observations') }} using (unique_id, ds)
    left join {{ ref('unit_factors') }} using (run_id, unique_id)
    where y is not null
),

errors as (
    select
        coalesce(author, 'all') as author, coalesce(reason, 'all') as reason, place,
        avg(abs({{ signed_error() }})) as mae,
        {{ ratio('sum(abs%s)' % signed_error(), 'sum(abs(y))') }} as wape,
        {{ ratio('sum%s' % signed_error(), 'sum(abs(y))') }} as bias,
        count(*) as scored,
        grouping(outcomes.author, outcomes.reason) as cut
    from outcomes
    group by place, cube (outcomes.author, outcomes.reason)
)

select
    author, reason,
    ['naive', 'forecast', 'final'][place] as step,
    mae, wape, bias,
    1 - {{ ratio('mae', 'lag(mae) over steps') }} as value_added,
    scored
from errors
window steps as (partition by cut, author, reason order by place)
order by cut desc, author, reason, place
