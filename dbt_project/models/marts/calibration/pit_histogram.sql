with deciles as (
    select model, interval_method, tier, scored, list(share order by nominal) as shares
    from {{ ref('pit_shares') }}
    where label similar to 'q\d0'
    group by all
)

select
    model, interval_method, tier,
    (bin - 1) / 10 as pit_low,
    bin / 10 as pit_high,
    coalesce(shares[bin], 1) - coalesce(shares[bin - 1], 0) as share,
    scored,
    is_published
from deciles
cross join range(1, 11) as bins (bin)
join {{ ref('candidates') }} using (model, interval_method)
order by is_published desc, model, interval_method, tier, bin
