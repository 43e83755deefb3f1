{#- Every metric, once. Each reads the columns `y`, `mean` and the quantiles of a row. -#}

{% macro ratio(numerator, denominator) -%}
    ({{ numerator }}) / nullif({{ denominator }}, 0)
{%- endmacro %}

{% macro absolute_error() -%}
    abs(y - q50)
{%- endmacro %}

{% macro signed_error() -%}
    (mean - y)
{%- endmacro %}

{% macro symmetric_error() -%}
    coalesce(2 * abs(y - q50) / nullif(abs(y) + abs(q50), 0), 0)
{%- endmacro %}

{% macro pinball(column) -%}
    ((y - {{ column }}) * ({{ var('quantiles')[column] }} - (y < {{ column }})::double))
{%- endmacro %}

{% macro crps() -%}
    (({% for tenth in range(1, 10) %}{{ pinball('q%d0' % tenth) }}{{ ' + ' if not loop.last }}{% endfor %}) * 2 / 9)
{%- endmacro %}

{#- A user's own forecasts may lack some or all. What needs a missing one is then null. -#}
{% macro has_every_quantile() -%}
    ({{ var('quantiles') | join(' + ') }} is not null)
{%- endmacro %}

{#- By level in percent, narrowest first, the columns at the two ends of each central interval. -#}
{% macro intervals() -%}
    {%- set levels, found = var('quantiles'), {} -%}
    {%- set columns = levels | list -%}
    {%- for high in columns if levels[high] > 0.5 -%}
        {%- set low = columns[-1 - columns.index(high)] -%}
        {%- do found.update({(100 * (levels[high] - levels[low])) | round | int: [low, high]}) -%}
    {%- endfor -%}
    {{ return(found) }}
{%- endmacro %}

{% macro is_covered(level) -%}
    if({{ width(level) }} is null, null, y between {{ intervals()[level] | join(' and ') }})
{%- endmacro %}

{% macro width(level) -%}
    ({{ intervals()[level] | reverse | join(' - ') }})
{%- endmacro %}

{% macro winkler(level) -%}
    {%- set low, high = intervals()[level] -%}
    ({{ width(level) }} + {{ 200 / (100 - level) }} * greatest({{ low }} - y, y - {{ high }}, 0))
{%- endmacro %}

{#- Where the actual fell in its forecast, from 0 to 1, as finely as the quantiles tell. An actual
    that ties with quantiles, as counts do, lands anywhere among them by `draw`, a uniform number. -#}
{% macro pit(draw) -%}
    {%- set middles = [0] -%}
    {%- for level in var('quantiles').values() -%}
        {%- do middles.append(1 if loop.last else (level + loop.nextitem) / 2) -%}
    {%- endfor -%}
    {%- for share, passed in [('(1 - ' ~ draw ~ ')', '< y'), (draw, '<= y')] -%}
        {{ share }} * case
            {% for column in var('quantiles') | reverse -%}
                when {{ column }} {{ passed }} then {{ middles[-loop.index] }}::double
            {% endfor -%}
            else 0
        end {{ '+ ' if loop.first }}
    {%- endfor %}
{%- endmacro %}
