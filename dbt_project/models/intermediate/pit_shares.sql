{%- set hits = {'inside_80': 'under_q90 - under_q10'} -%}
{%- for column in var('quantiles') %}{% do hits.update({column: 'under_' ~ column}) %}{% endfor -%}

with shares as (
    {{ clustered_shares(ref('backtest_cells'), ['model', 'interval_method'], hits) }}
)

select *, (map {{ dict(var('quantiles'), inside_80=0.8) }})[label]::double as nominal
from shares
where share is not null
