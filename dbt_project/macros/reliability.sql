{#- Nominal against observed coverage, by model, tier and level, and by the columns in `cuts`. -#}
{% macro reliability_by(cuts) -%}
    {%- set keys = ['model', 'interval_method'] + cuts -%}
    {%- set hits = {} -%}
    {%- for level in intervals() -%}
        {%- do hits.update({level: 'covered_%d' % level}) -%}
    {%- endfor -%}
    with coverage as (
        {{ clustered_shares(ref('backtest_cells'), keys, hits) }}
    ),

    widths as (
        select
            {{ keys | join(', ') }}, {{ tier_or_all() }} as tier,
            unnest({{ hits.keys() | list }}) as label,
            unnest([{% for level in hits %}sum(width_{{ level }}), {% endfor %}])
                / sum(scored) as width,
            unnest([{% for level in hits %}sum(scaled_width_{{ level }}), {% endfor %}])
                / nullif(sum(scaled), 0) as scaled_width
        from {{ ref('backtest_cells') }}
        group by {{ keys | join(', ') }}, rollup (tier)
    )

    select
        model, interval_method, tier,
        {% for cut in cuts %}{{ cut }}, {% endfor %}
        label as level,
        label / 100 as nominal,
        share as coverage,
        {{ wilson('-') }} as coverage_low,
        {{ wilson('+') }} as coverage_high,
        width,
        scaled_width,
        scored,
        effective_rows,
        is_published
    from coverage
    join widths using ({{ keys | join(', ') }}, tier, label)
    join {{ ref('candidates') }} using (model, interval_method)
    where share is not null
    order by is_published desc, model, interval_method, tier, {{ (cuts + ['level']) | join(', ') }}
{%- endmacro %}
