with sums as (
    select unique_id, ds, sum(effect) as total, sum(abs(effect)) as size
    from {{ source('results', 'drivers') }}
    group by all
)

select * from {{ source('results', 'drivers') }}
union all
select unique_id, ds, 'reconciliation', mean - total
from sums
join {{ source('results', 'forecasts') }} using (unique_id, ds)
where abs(mean - total) > 1e-12 * size
