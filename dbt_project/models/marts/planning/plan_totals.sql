with changes as (
    select unnest(map_keys(groups)) as total_by, unnest(map_values(groups)) as name, ds,
        final - forecast as change
    from {{ current_overrides() }}
),

by_date as (
    select total_by, name, ds, sum(change) as change from changes group by all
),

by_span as (
    select total_by, name, first_ds, last_ds, sum(change) as change
    from {{ ref('totals') }}
    join by_date using (total_by, name)
    where ds between first_ds and last_ds
    group by all
)

select
    total_by, name, first_ds, last_ds, period,
    mean as forecast,
    mean + coalesce(change, 0) as final
from {{ ref('totals') }}
left join by_span using (total_by, name, first_ds, last_ds)
order by total_by, name, last_ds, first_ds
