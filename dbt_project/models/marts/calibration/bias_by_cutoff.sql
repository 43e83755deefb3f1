select
    model, interval_method, {{ tier_or_all() }} as tier, cutoff,
    {{ ratio('sum(signed_error)', 'sum(actual)') }} as bias,
    sum(under_q50) / sum(scored) as share_under_median,
    sum(covered_80) / sum(scored) as coverage_80,
    sum(scored)::bigint as scored,
    is_published
from {{ ref('backtest_cells') }}
join {{ ref('candidates') }} using (model, interval_method)
group by model, interval_method, is_published, rollup (tier), cutoff
order by is_published desc, model, interval_method, tier, cutoff
