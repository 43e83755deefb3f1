select unique_id, ds
from {{ ref('forecasts') }}
where (
    isfinite(mean) and isfinite(q025) and isfinite(q975)
    {% for column in var('quantiles') %}
        {{ 'and %s <= %s' % (loop.previtem, column) if not loop.first }}
    {% endfor %}
) is not true
