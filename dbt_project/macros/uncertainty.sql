{#- How sure a share is when its rows are not independent. -#}

{#- Series are dealt into 32 groups. How much the groups differ tells what the series' own
    differences would, without keeping a sum for each of a million series. -#}
{% macro series_group() -%}
    hash(unique_id) % 32
{%- endmacro %}

{#- One row for each of `keys`, tier (and 'all') and `label`, with the `share` of rows that were
    hits and the `effective_rows`: how many independent rows would make it as sure.

    `cells` has the keys, tier, series_group, cutoff, ds and scored, and `hits` maps each label
    to its column of counts there. Rows move together within a series, on a date and from a
    cutoff, so the variance is clustered each way, and the series' excess added to time's. -#}
{% macro clustered_shares(cells, keys, hits) -%}
    {%- set keys = keys | join(', ') -%}
    with tier_clusters as (
        select
            {{ keys }}, tier, series_group, cutoff, ds,
            sum(scored) as scored,
            {% for column in hits.values() %}sum({{ column }}) as hits_{{ loop.index }}, {% endfor %}
        from {{ cells }}
        group by {{ keys }}, tier, grouping sets (series_group, cutoff, ds)
    ),

    clusters as (
        select
            {{ keys }}, {{ tier_or_all() }} as tier,
            series_group is not null as is_by_series,
            cutoff is not null as is_by_cutoff,
            sum(scored)::double as scored,
            unnest({{ hits.keys() | list }}) as label,
            unnest([{% for _ in hits %}sum(hits_{{ loop.index }})::double, {% endfor %}]) as hits
        from tier_clusters
        group by {{ keys }}, rollup (tier), series_group, cutoff, ds
    ),

    clusterings as (
        select
            {{ keys }}, tier, label, is_by_series, is_by_cutoff,
            count(*) as cluster_count,
            sum(scored) as total,
            sum(hits) / total as share,
            sum(hits * hits) - 2 * share * sum(hits * scored) + share * share * sum(scored * scored)
                as spread,
            -- The clustered variance over that of independent rows.
            spread / nullif((1 - 1 / cluster_count) * total * share * (1 - share), 0) as inflation
        from clusters
        group by {{ keys }}, tier, label, is_by_series, is_by_cutoff
    )

    select
        {{ keys }}, tier, label,
        max(total)::bigint as scored,
        max(share) as share,
        case
            -- Rows that all agree, or make one cluster, cannot show how much they move together.
            when count(inflation) = 0 then max(cluster_count) filter (is_by_series or is_by_cutoff)
            else max(total) / (
                greatest(max(inflation) filter (is_by_series), 1)
                + greatest(max(inflation) filter (not is_by_series), 1)
                - 1
            )
        end as effective_rows
    from clusterings
    group by {{ keys }}, tier, label
{%- endmacro %}

{#- An end of Wilson's 95% interval around `share`: `side` is '-' or '+'. -#}
{% macro wilson(side) -%}
    (
        share * effective_rows + 1.92
        {{ side }} 1.96 * sqrt(effective_rows * share * (1 - share) + 0.96)
    ) / (effective_rows + 3.84)
{%- endmacro %}
