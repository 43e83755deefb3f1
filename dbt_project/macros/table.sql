{#- Check the contract, create the table and comment on it. A build is a new file that nobody
    reads yet, so it has no use for the stock materialization's swaps and backups, and a table
    made from its query takes the data's own kind of timestamp. -#}
{% materialization table, adapter='duckdb' %}
    {% if config.get('contract').enforced %}
        {% do assert_columns_equivalent(compiled_code) %}
    {% endif %}

    {% call statement('main', auto_begin=false) %}
        create or replace table {{ this }} as {{ compiled_code }};
        begin; {#- or each comment would wait for the disk #}
        comment on table {{ this }} is {{ duckdb_escape_comment(model.description | trim) }};
        {% for name, column in model.columns.items() %}
            comment on column {{ this }}."{{ name }}"
            is {{ duckdb_escape_comment(column.description | trim) }};
        {% endfor %}
        commit;
    {% endcall %}

    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
