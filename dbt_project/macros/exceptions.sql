{#- How far a value lies from the median, where the end of the interval on its side is at 1. It is
    measured in logs where all is positive, so that a fifth is as far out as five times. -#}
{% macro distance(value, low, high) -%}
    {%- set edge = 'if(%s > q50, %s, %s)' % (value, high, low) -%}
    case
        when {{ low }} > 0 and {{ value }} >= 0 and not is_count
            then abs(ln(greatest({{ value }} / q50, 0.05))) / greatest(abs(ln({{ edge }} / q50)), 0.01)
        else abs({{ value }} - q50) / greatest(abs({{ edge }} - q50) + is_count::int, abs(q50) / 100, 1e-9)
    end
{%- endmacro %}

{#- The chance of lying that far out. Real errors have heavy tails, so it falls only as fast as in
    Student's t with four degrees of freedom. -#}
{% macro tail(distance) -%}
    (0.05 / pow(greatest({{ distance }}, 0.1), 4))
{%- endmacro %}

{% macro amount(value) -%}
    format(if(abs({{ value }}) >= 100, '{:,.0f}', '{:.3g}'), ({{ value }})::double)
{%- endmacro %}
