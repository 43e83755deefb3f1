{% set counts = ['residuals', 'ljung_box_df'] %}
{% set numbers = [
    'residual_mean', 'residual_sd', 'skew', 'excess_kurtosis',
    'ljung_box', 'ljung_box_pvalue', 'breusch_godfrey', 'breusch_godfrey_pvalue', 'durbin_watson'
] %}

with tests as (
    select
        model, unique_id,
        {% for name in counts -%}
        max(value) filter (name = '{{ name }}')::integer as {{ name }},
        {% endfor -%}
        {% for name in numbers -%}
        max(value) filter (name = '{{ name }}') as {{ name }},
        {% endfor -%}
        max(value) filter (name = 'acf:1') as acf_1
    from {{ ref('estimates') }}
    group by model, unique_id
)

select *, coalesce(breusch_godfrey_pvalue, ljung_box_pvalue) < 0.05 as is_autocorrelated
from tests
where residuals is not null
order by model, unique_id
