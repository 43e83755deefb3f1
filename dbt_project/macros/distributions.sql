{#- The few distributions that the tests of significance need, which DuckDB lacks. -#}

{#- The upper tail of chi-squared, from the series for the incomplete gamma function. -#}
{% macro chi_squared_tail(statistic, degrees) -%}
    case
        when {{ statistic }} <= 0 then 1
        when {{ statistic }} > 1500 then 0
        else greatest(0, 1 - list_sum([
            exp(
                (({{ degrees }}) / 2 + term) * ln({{ statistic }} / 2) - {{ statistic }} / 2
                - lgamma(({{ degrees }}) / 2 + term + 1)
            )
            for term in range(1000)
        ]))
    end
{%- endmacro %}

{#- The upper tail of Kolmogorov's distribution. Under 0.2 it is 1 to twelve places. -#}
{% macro kolmogorov_tail(statistic) -%}
    case
        when {{ statistic }} < 0.2 then 1
        else 2 * list_sum([
            pow(-1, term - 1) * exp(-2 * pow(term * {{ statistic }}, 2)) for term in range(1, 30)
        ])
    end
{%- endmacro %}

{#- The 95% point of the range of normal draws: a fit within 0.004 for 2 to 200 of them. -#}
{% macro normal_range_95(draws) -%}
    {%- set x = 'sqrt(ln(%s))' % draws -%}
    (0.6179 + {{ x }} * (2.7196 + {{ x }} * (-0.2036 + {{ x }} * 0.0573)))
{%- endmacro %}

{#- Both tails of Student's t: exact at two and three degrees of freedom, and as at four past that. -#}
{% macro student_tails(statistic, degrees) -%}
    {%- set angle = 'atan(%s / sqrt(least(%s, 4)))' % (statistic, degrees) -%}
    1 - case {{ degrees }}
        when 2 then sin({{ angle }})
        when 3 then (2 * {{ angle }} + sin(2 * {{ angle }})) / pi()
        else sin({{ angle }}) * (1 + pow(cos({{ angle }}), 2) / 2)
    end
{%- endmacro %}
