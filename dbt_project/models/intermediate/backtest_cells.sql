{%- set grain = 'model, interval_method, tier, demand_class, volume_band, series_group, cutoff, ds, step' -%}
{{ config(tags='by_shard', meta={'grain': grain}) }}

with placed as (
    select
        backtests.*, scale, demand_class, volume_band,
        {{ series_group() }} as series_group,
        hash(unique_id, cutoff, ds) % 1000003 / 1000003 as draw,
        if({{ has_every_quantile() }}, {{ pit('draw') }}, null) as pit
    from {{ ref('backtests') }} as backtests
    join {{ ref('origins') }} using (unique_id, cutoff)
)

select
    {{ grain }},
    {{ cell_sums() }}
    {% for level in intervals() %}
        sum({{ width(level) }}) as width_{{ level }},
        sum({{ width(level) }} / nullif(scale, 0)) as scaled_width_{{ level }},
    {% endfor %}
    {% for column, level in var('quantiles').items() %}
        sum((pit < {{ level }})::double) as under_{{ column }},
    {% endfor %}
from placed
group by all
