{#- The newsvendor's answer: the quantile at underage / (underage + overage). Quantiles are joined
    by straight lines in log odds, and the outer lines run on, which gives exponential tails. -#}
{% macro best_quantity() -%}
    {%- set odds = 'ln(underage_cost / overage_cost)' -%}
    {%- set quantile -%}
        case
            {% for column, level in var('quantiles').items() if column != 'q975' -%}
                {%- set next_column = (var('quantiles') | list)[loop.index] -%}
                {%- set low, high = log_odds(level), log_odds(var('quantiles')[next_column]) -%}
                {{ 'else' if loop.last else 'when %s < %s then' % (odds, high) }}
                    {{ column }}
                    + ({{ next_column }} - {{ column }}) * ({{ odds }} - {{ low }}) / ({{ high }} - {{ low }})
            {% endfor -%}
        end
    {%- endset -%}
    {%- set floored = 'greatest(%s, if(q025 >= 0, 0, null))' % quantile -%}
    if(is_count, round({{ floored }}), {{ floored }})
{%- endmacro %}

{% macro log_odds(level) -%}
    ln({{ level }} / (1 - {{ level }}))
{%- endmacro %}
