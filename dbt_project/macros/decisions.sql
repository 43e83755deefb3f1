{#- The newsvendor's answer: the quantile at underage / (underage + overage). -#}
{% macro best_quantity() -%}
    {{ quantity_at('ln(underage_cost / overage_cost)') }}
{%- endmacro %}

{#- The stock that meets the demand over the lead time as often as was asked. -#}
{% macro order_up_to() -%}
    {{ quantity_at(log_odds('service_level')) }}
{%- endmacro %}

{% macro quantity_at(odds) -%}
    {%- set floored = 'greatest(%s, if(q025 >= 0, 0, null))' % quantile_at(odds) -%}
    if(is_count, round({{ floored }}), {{ floored }})
{%- endmacro %}

{#- The forecast's distribution, as `core/distribution.py` defines it, at the log odds of a level. -#}
{% macro quantile_at(odds) -%}
    {%- set levels = var('quantiles') -%}
    case
        {% for high in levels if levels[high] > levels.values() | min -%}
            {%- set low = (levels | list)[loop.index0] -%}
            {%- set start, end = log_odds(levels[low]), log_odds(levels[high]) -%}
            {{ 'else' if loop.last else 'when %s < %s then' % (odds, end) }}
                {{ low }} + ({{ high }} - {{ low }}) * ({{ odds }} - {{ start }}) / ({{ end }} - {{ start }})
        {% endfor -%}
    end
{%- endmacro %}

{% macro log_odds(level) -%}
    ln({{ level }} / (1 - {{ level }}))
{%- endmacro %}

{#- A failed run rebuilds the last good results, and the first release's lack these columns. -#}
{% macro with_calendar_periods(totals) -%}
    select * from {{ totals }}
    union all by name
    select null::varchar as period, null::double as so_far where false
{%- endmacro %}

{% macro current_overrides() -%}
    (from {{ ref('overrides') }} semi join {{ current_run() }} using (run_id))
{%- endmacro %}
