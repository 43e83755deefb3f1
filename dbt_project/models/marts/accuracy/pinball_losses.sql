select
    model, interval_method, {{ tier_or_all() }} as tier,
    unnest({{ var('quantiles').values() | list }}::double[]) as quantile,
    unnest([
        {% for column in var('quantiles') %}avg({{ ratio(pinball(column), 'scale') }}), {% endfor %}
    ]) as scaled_loss,
    unnest([
        {% for column in var('quantiles') %}avg({{ pinball(column) }}), {% endfor %}
    ]) as loss,
    count(*) as scored
from {{ ref('compared_rows') }}
group by model, interval_method, rollup (tier)
order by model, interval_method, tier, quantile
