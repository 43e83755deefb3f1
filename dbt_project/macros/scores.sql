{#- From rows to scores in two steps, since a series' scale belongs to a cutoff:
    sum each window (one series at one cutoff), then average the windows. -#}

{% macro window_sums() -%}
    count(*) as scored,
    sum(abs(y)) as actual,
    sum({{ signed_error() }}) as signed_error,
    sum({{ signed_error() }} * {{ signed_error() }}) as squared_error,
    sum({{ absolute_error() }}) as absolute_error,
    sum({{ symmetric_error() }}) as symmetric_error,
    sum({{ crps() }}) as loss,
    sum({{ winkler(80) }}) as winkler_80,
    sum({{ is_covered(80) }}::int) as covered_80
{%- endmacro %}

{% macro scaled(window_sum) -%}
    avg({{ window_sum }} / nullif(scored * scale, 0))
{%- endmacro %}

{% macro scores() -%}
    {{ scaled('absolute_error') }} as mase,
    {{ scaled('loss') }} as crps,
    {{ ratio('sum(loss)', 'sum(actual)') }} as wql,
    avg(sqrt({{ ratio('squared_error', 'scored * squared_scale') }})) as rmsse,
    avg(symmetric_error / scored) as smape,
    {{ ratio('sum(signed_error)', 'sum(actual)') }} as bias,
    {{ scaled('winkler_80') }} as winkler,
    sum(covered_80) / sum(scored) as coverage_80,
    sum(scored)::bigint as scored
{%- endmacro %}

{#- 1 where this window's loss is lower than the other's, and a half for a tie. -#}
{% macro win(other_loss) -%}
    case
        when abs(loss - {{ other_loss }}) <= 1e-9 * {{ other_loss }} then 0.5
        else (loss < {{ other_loss }})::double
    end
{%- endmacro %}

{#- For `group by rollup (tier)`, whose extra row is the overall one. -#}
{% macro tier_or_all() -%}
    coalesce(tier, 'all')
{%- endmacro %}
