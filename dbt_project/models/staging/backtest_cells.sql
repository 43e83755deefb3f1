with placed as (
    select
        backtests.*, demand_class, volume_band,
        1 / nullif(scale, 0) as per_scale,
        {{ series_group() }} as series_group,
        hash(unique_id, cutoff, ds) % 1000003 / 1000003 as draw,
        {{ pit('draw') }} as pit
    from {{ ref('backtests') }}
    join {{ ref('origins') }} using (unique_id, cutoff)
)

select
    model, interval_method, tier, demand_class, volume_band, series_group, cutoff, ds, step,
    count(*) as scored,
    count(per_scale) as scaled,
    sum(abs(y)) as actual,
    sum({{ signed_error() }}) as signed_error,
    sum({{ absolute_error() }}) as absolute_error,
    sum({{ absolute_error() }} * per_scale) as scaled_error,
    sum({{ crps() }} * per_scale) as scaled_loss,
    {% for level in var('intervals') %}
        sum({{ is_covered(level) }}::double) as covered_{{ level }},
        sum({{ width(level) }}) as width_{{ level }},
        sum({{ width(level) }} * per_scale) as scaled_width_{{ level }},
    {% endfor %}
    {% for column, level in var('quantiles').items() %}
        sum((pit < {{ level }})::double) as under_{{ column }},
    {% endfor %}
from placed
group by all
