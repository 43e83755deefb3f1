{#- Create the table, comment on it and check its contract. A build is a new file that nobody
    reads yet, so it has no use for the stock materialization's swaps and backups, and a table
    made from its query takes the data's own kind of timestamp.

    A model tagged `large` is a view while the results stay `in_place`. One tagged `by_shard` gives
    the same rows from ranges of series as from all at once, so a cluster may have `scored` it. -#}
{% materialization table, adapter='duckdb' %}
    {% set kind = 'view' if var('in_place', false) and 'large' in model.tags else 'table' %}
    {% call statement('main', auto_begin=false) %}
        create or replace {{ kind }} {{ this }} as
        {% if model.name in var('scored', []) %}
            {{ gathered(model.name, config.meta_get('grain')) }};
        {% elif kind == 'view' %} {#- a reader may attach the file under any name #}
            {{ compiled_code | replace('"%s".' % this.database, '') }};
        {% else %}
            {{ compiled_code }};
        {% endif %}
        begin; {#- or each comment would wait for the disk #}
        comment on {{ kind }} {{ this }} is {{ duckdb_escape_comment(model.description | trim) }};
        {% for name, column in model.columns.items() %}
            comment on column {{ this }}."{{ name }}"
            is {{ duckdb_escape_comment(column.description | trim) }};
        {% endfor %}
        commit;
    {% endcall %}

    {% if config.get('contract').enforced %} {#- on the table, so the query is planned only once #}
        {% do assert_columns_equivalent('select * from %s' % this) %}
    {% endif %}

    {{ return({'relations': [this.incorporate(type=kind)]}) }}
{% endmaterialization %}

{#- What the shards made of a model. With a grain, its other columns are sums, which add up. -#}
{% macro gathered(name, grain) -%}
    select {{ '%s, sum(columns(* exclude (%s)))' % (grain, grain) if grain else '*' }}
    from scores.{{ name }}
    {{ 'group by all' if grain }}
{%- endmacro %}
