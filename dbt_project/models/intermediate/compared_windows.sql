select
    model, interval_method, unique_id, cutoff, tier, scale, squared_scale,
    {{ window_sums() }},
    sum(baseline_error) as baseline_error,
    sum(baseline_loss) as baseline_loss,
    sum(published_loss) as published_loss
from {{ ref('compared_rows') }}
group by all
