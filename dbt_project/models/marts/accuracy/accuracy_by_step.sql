select
    model, interval_method, {{ tier_or_all() }} as tier, step,
    avg({{ ratio(absolute_error(), 'scale') }}) as mase,
    avg({{ ratio(crps(), 'scale') }}) as crps,
    1 - {{ ratio('crps', 'avg(%s)' % ratio('baseline_loss', 'scale')) }} as skill,
    count(*) as scored
from {{ ref('compared_rows') }}
group by model, interval_method, rollup (tier), step
order by model, interval_method, tier, step
