{#- How past published forecasts did beside their promise, by tier and by the columns in `cuts`.
    The promise is weighted to the same steps ahead as the outcome. -#}
{% macro live_accuracy_by(cuts) -%}
    select
        {% for cut in cuts %}{{ cut }}, {% endfor %}
        tier,
        {% for measure in measures() %}
            {{ ratio_of('numerator', measure) }} as {{ measure }},
            {{ ratio_of('promised * denominator', measure) }} as promised_{{ measure }},
        {% endfor %}
        (sum(scored) filter (measure = 'bias'))::bigint as scored
    from {{ ref('live_readings') }}
    group by all
    order by {{ (cuts + ['tier']) | join(', ') }}
{%- endmacro %}

{% macro ratio_of(amount, measure) -%}
    {%- set counted = "filter (measure = '%s' and %s is not null)" % (measure, amount) -%}
    {{ ratio('sum(%s) %s' % (amount, counted), 'sum(denominator) %s' % counted) }}
{%- endmacro %}
