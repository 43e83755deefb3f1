{#- These are macros, as dbt is slow to splice in an ephemeral model, and a published view cannot
    read an intermediate one. -#}

{#- The run being built, with the settings that marts depend on. -#}
{% macro current_run() -%}
(
    select
        run_id,
        (settings ->> 'tolerance')::double as tolerance,
        (settings ->> 'overage_cost')::double as overage_cost,
        (settings ->> 'underage_cost')::double as underage_cost
    from {{ ref('runs') }}
    where status = 'succeeded' -- a later run that stopped has no results of its own
    order by started_at desc
    limit 1
)
{%- endmacro %}

{#- What the previous delivery published, in today's units. -#}
{% macro previous_forecasts() -%}
(
    -- The latest run that has met an actual. A rerun on the same data has the same one before it.
    with previous as (
        select run_id from {{ ref('live_readings') }} order by is_replay, cutoff desc limit 1
    )

    select
        unique_id, ds,
        {% for column in ['mean', 'q025', 'q10', 'q50', 'q90', 'q975'] %}
            {{ column }} * coalesce(factor, 1) as {{ column }},
        {% endfor %}
    from {{ source('record', 'published') }}
    semi join previous using (run_id)
    left join {{ ref('unit_factors') }} using (run_id, unique_id)
)
{%- endmacro %}
