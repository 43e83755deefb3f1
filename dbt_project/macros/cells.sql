{#- A cell sums the forecasts of many series, so that a big table is read once. Backtests and live
    forecasts fill the same cells, which is what makes a promise and its outcome comparable. -#}

{% macro cell_sums() -%}
    count(*) as scored,
    count(nullif(scale, 0)) as scaled,
    sum(abs(y)) as actual,
    sum({{ signed_error() }}) as signed_error,
    sum({{ absolute_error() }}) as absolute_error,
    sum({{ ratio(absolute_error(), 'scale') }}) as scaled_error,
    sum({{ ratio(crps(), 'scale') }}) as scaled_loss,
    sum(sign(q50 - y) * {{ symmetric_error() }}) as signed_symmetric_error,
    sum({{ symmetric_error() }}) as symmetric_error,
    sum(least(coalesce({{ ratio(absolute_error(), 'scale') }}, 0), 5)) as capped_error,
    {% for level in intervals() %}
        sum({{ is_covered(level) }}::double) as covered_{{ level }},
    {% endfor %}
{%- endmacro %}

{#- Each measure is a ratio of two sums. A third sum, over the same denominator, says roughly how
    far a single forecast strays from it: its noise. -#}
{% macro measures() -%}
    {{ return({
        'mase': ['scaled_error', 'scaled', 'scaled_error'],
        'crps': ['scaled_loss', 'scaled', 'scaled_loss'],
        'bias': ['signed_error', 'actual', 'absolute_error'],
        'coverage_80': ['covered_80', 'scored', 'scored * sqrt(0.8 * 0.2)'],
        'coverage_95': ['covered_95', 'scored', 'scored * sqrt(0.95 * 0.05)'],
    }) }}
{%- endmacro %}

{#- Drift goes by these. No forecast can add much to one, so a few viral series cannot swamp it. -#}
{% macro bounded_measures() -%}
    {{ return({
        'capped_mase': ['capped_error', 'scaled', 'capped_error'],
        'symmetric_bias': ['signed_symmetric_error', 'scored', 'symmetric_error'],
    }) }}
{%- endmacro %}

{#- Turns a group of cells into a row for each measure. -#}
{% macro measure_rows() -%}
    {%- set every = dict(measures(), **bounded_measures()) %}
    unnest({{ every.keys() | list }}) as measure,
    sum(scored)::bigint as scored,
    {% for part in ['numerator', 'denominator', 'noise'] %}
        {%- set position = loop.index0 -%}
        unnest([{% for sums in every.values() %}sum({{ sums[position] }})::double, {% endfor %}])
            as {{ part }},
    {% endfor %}
{%- endmacro %}

{#- Whether a backtest is from one of the run's cutoffs. That of a launch has a cutoff of its own. -#}
{% macro is_regular() -%}
    cutoff in (select cutoff from {{ ref('origins') }} where is_sampled)
{%- endmacro %}
