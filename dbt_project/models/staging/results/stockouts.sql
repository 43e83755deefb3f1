with estimates as (
    select unique_id, ds, sales, greatest(coalesce(demand, mean), sales) as demand
    from {{ source('results', 'stockouts') }}
    left join {{ source('results', 'forecasts') }} using (unique_id, ds)
)

select *, demand - sales as lost_sales from estimates order by unique_id, ds
