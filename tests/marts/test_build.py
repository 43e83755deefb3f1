"""Loading and building: what the file holds afterwards, and what stops it."""

import json
import os
import socket

import duckdb
import pandas as pd
import pytest
from tests.marts.synthetic import Runs, World

from truecast import tables
from truecast.warehouse import dbt
from truecast.warehouse.load import Sources, load


def test_every_model_data_test_and_unit_test_passes(built):
    assert not built.failures
    assert all(node.ok for node in built.nodes)
    assert {node.unique_id.split(".")[0] for node in built.nodes} == {"model", "test", "unit_test"}


def test_the_file_is_closed_and_holds_only_real_tables(built):
    found = built.sql("from information_schema.tables")

    assert set(zip(found.table_schema, found.table_type, strict=True)) == {("main", "BASE TABLE")}
    assert {*tables.SCHEMAS, "leaderboard", "reliability", "runs"} <= set(found.table_name)
    assert [path for path in built.database.parent.iterdir() if not path.is_dir()] == [
        built.database
    ]
    assert built.sql("from duckdb_types() where not internal").empty


def test_every_table_and_column_has_a_comment(built):
    comments = built.sql(
        """select table_name, comment from duckdb_tables()
        union all select table_name || '.' || column_name, comment from duckdb_columns()
        where not internal"""
    )

    assert list(comments.table_name[~comments.comment.fillna("").str.contains(r"^[^{]+\.$")]) == []


def test_no_model_reads_a_later_layer():
    nodes = json.loads(dbt.manifest_path().read_text())["nodes"]
    layers = {name: node["fqn"][1] for name, node in nodes.items() if name.startswith("model.")}
    read = {layer: set() for layer in layers.values()}
    for name, layer in layers.items():
        read[layer] |= {layers.get(each, "sources") for each in nodes[name]["depends_on"]["nodes"]}
    assert read.keys() == {"staging", "intermediate", "marts"}
    assert read["staging"] == {"sources", "staging"}
    assert "marts" not in read["intermediate"]


def test_a_selection_builds_itself_and_what_it_reads(tmp_path):
    load(database := tmp_path / "truecast.duckdb", Sources.of(tmp_path, tmp_path))
    nodes = dbt.build(database, ["pinball_losses", "every_series_has_one_forecast"])
    assert {node.name for node in nodes if node.ok} == {
        *("pinball_losses", "compared_rows", "backtests", "origins", "candidates"),
        *("sampled_backtests", "volume_thirds"),
        *("every_series_has_one_forecast", "series", "forecasts"),
    }


def test_nothing_at_all_builds_offline_unparsed_and_whatever_dbt_is_told(tmp_path, monkeypatch):
    manifest = dbt.manifest_path()
    parsed = manifest.stat().st_mtime_ns
    dbt.manifest_path.cache_clear()
    lookups = []

    def refuse(host, *_, **__):
        lookups.append(host)
        raise OSError("offline")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setenv("DBT_TARGET", "someone_elses")
    database = tmp_path / "truecast.duckdb"
    load(database, Sources.of(tmp_path / "none", tmp_path / "none"))
    nodes = dbt.build(database)

    assert all(node.ok and "unit_test" not in node.unique_id for node in nodes)
    assert (lookups, os.environ["DBT_TARGET"]) == ([], "someone_elses")
    assert dbt.manifest_path().stat().st_mtime_ns == parsed
    assert json.loads(manifest.read_text())["metadata"]["send_anonymous_usage_stats"] is False
    with duckdb.connect(database, read_only=True) as connection:
        assert connection.sql("from leaderboard").fetchall() == []


def test_zoned_dates_stay_zoned_and_no_costs_give_no_decisions(tmp_path):
    world = World(size=6, timezone="Australia/Melbourne")
    runs = Runs(tmp_path)
    runs.publish(world.results(), only=["forecasts"])
    built = runs.publish(world.results(31))

    kinds = built.sql("from duckdb_columns() where column_name in ('ds', 'cutoff', 'last_ds')")
    assert set(kinds.data_type) == {"TIMESTAMP WITH TIME ZONE"}
    assert set(built.sql("from live_accuracy_by_date").ds) == {world.dates[31]}
    assert built.sql("from best_quantities").empty
    assert built.sql("from costs").empty


def test_plain_dates_stay_plain(built):
    kinds = built.sql("from duckdb_columns() where column_name in ('ds', 'cutoff', 'last_ds')")
    assert set(kinds.data_type) == {"TIMESTAMP"}


@pytest.mark.parametrize(
    ("table", "spoil", "test"),
    [
        ("forecasts", lambda rows: rows.assign(q60=-1.0), "forecasts_are_finite_and_ordered"),
        ("forecasts", lambda rows: rows.iloc[6:], "every_series_has_one_forecast"),
        ("origins", lambda rows: pd.concat([rows, rows[:1]]), "every_backtest_is_scored_once"),
    ],
)
def test_broken_results_fail_a_data_test(tmp_path, table, spoil, test):
    results = World(size=6).results()
    built = Runs(tmp_path).build(results | {table: spoil(results[table])})

    assert list(built.failures) == [test]
    assert len(built.sql("from results.series")) == 6  # still there for another try


def test_a_column_of_the_wrong_type_breaks_its_contract(tmp_path):
    database = tmp_path / "truecast.duckdb"
    load(database, Sources.of(tmp_path, tmp_path))
    with duckdb.connect(database) as connection:
        connection.execute("alter table results.forecasts alter step type varchar")

    (broken,) = (node for node in dbt.build(database) if node.status == "error")
    assert broken.name == "forecasts"
    assert "data type mismatch" in broken.message
    with duckdb.connect(database) as connection:  # the sources are still there for another try
        assert "series" in connection.sql("show tables from results").df().name.tolist()
