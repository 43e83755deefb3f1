"""The job, as `truecast run`, `demo` and `sql` show it."""

import asyncio
import json

import dagster as dg
import pandas as pd
import pytest
from dagster._core.loader import LoadingContextForTest
from tests.pipeline.support import (
    assert_same_results,
    checks_of,
    instance_of,
    query,
    results,
    run,
    statuses,
    tourism,
    truecast,
)

from truecast.orchestration.definitions import definitions
from truecast.runner.request import request_from
from truecast.warehouse.folder import Warehouse

CONTRACT = "series observations forecasts backtests leaderboard reliability quality_checks runs"


def test_a_run_fills_the_warehouse_and_says_so(first_run):
    warehouse, outcome = first_run
    assert all(len(query(warehouse, f"from {table}")) for table in CONTRACT.split())
    (row,) = query(warehouse, "from runs").itertuples()
    assert (row.status, row.series, row.observations, row.horizon) == ("succeeded", 12, 720, 3)
    assert json.loads(row.settings)["preset"] == "fast"
    assert row.started_at < row.finished_at
    assert "Forecast 12 series, 3 periods ahead" in outcome.out
    assert "ensemble (published)" in outcome.out
    assert outcome.err == ""
    assert not any(words in outcome.out for words in ("STEP_", "op 'panel'", "asset check"))


def test_the_graph_runs_from_the_file_to_the_marts_and_the_ui_has_the_run(first_run):
    graph = definitions.resolve_asset_graph()
    upstream = dg.AssetSelection.assets("leaderboard").upstream().resolve(graph)
    assert {"source_files", "panel", "shard_results"} <= {key.to_user_string() for key in upstream}
    with instance_of(first_run[0]) as instance:
        (dagster_run,) = instance.get_runs()
        assert dagster_run.is_success
        assert dagster_run.run_id == query(first_run[0], "from runs").run_id[0]
        assert set(instance.get_asset_keys()) == graph.materializable_asset_keys
        assert not instance.telemetry_enabled


def test_a_blocking_check_stops_the_run_and_keeps_the_last_results(warehouse, second_file):
    before = results(warehouse)
    with second_file.open("a") as file:
        file.write("M1,2015-01-01,1\n")
    outcome = run(second_file, warehouse)
    assert outcome.status == 2
    assert outcome.err.count("\n") == 1
    assert statuses(warehouse) == ["succeeded", "stopped"]
    assert_same_results(results(warehouse), before)
    errors = query(warehouse, "from alerts where severity = 'error'")
    assert errors.name.tolist() == ["conflicting_duplicates"]
    assert errors.message[0] in outcome.err
    checks = checks_of(warehouse, errors.run_id[0])
    stored = query(warehouse, f"from quality_checks where run_id = '{errors.run_id[0]}'")
    assert checks == stored.set_index("check_name").passed.dropna().to_dict()
    assert [name for name, passed in checks.items() if not passed] == ["conflicting_duplicates"]
    assert "gaps" in set(stored.check_name) - set(checks)
    with instance_of(warehouse) as instance:
        gaps = dg.AssetCheckKey(dg.AssetKey("panel"), "gaps")
        shown = instance.get_latest_asset_check_evaluation_record(gaps)
        assert asyncio.run(shown.resolve_status(LoadingContextForTest(instance))).value == "SKIPPED"


def test_a_first_run_that_is_stopped_still_reaches_sql(tmp_path):
    (tmp_path / "notes.csv").write_text("just,words\nno,dates\n")
    assert run(tmp_path / "notes.csv", tmp_path / "warehouse").status == 2
    failed = query(tmp_path / "warehouse", "from quality_checks where not passed")
    assert failed.check_name.tolist() == ["schema"]
    assert query(tmp_path / "warehouse", "from quality_checks where passed").empty
    assert query(tmp_path / "warehouse", "from forecasts").empty


def test_another_data_set_is_refused(warehouse, tmp_path):
    tourism().assign(unique_id="other " + tourism().unique_id).to_csv(
        tmp_path / "o.csv", index=False
    )
    outcome = run(tmp_path / "o.csv", warehouse)
    assert outcome.status == 2
    assert "--warehouse" in outcome.err
    failed = query(warehouse, "from quality_checks where not passed and blocking")
    assert failed.check_name.tolist() == ["same_data_set"]
    assert set(query(warehouse, "from series").unique_id) == set(tourism().unique_id)


def test_a_folder_with_someone_elses_files_is_left_alone(second_file, tmp_path):
    (tmp_path / "builds" / "mine").mkdir(parents=True)
    outcome = run(second_file, tmp_path)
    assert outcome.status == 2
    assert "already holds builds" in outcome.err
    assert (tmp_path / "builds" / "mine").exists()


def test_without_a_file_the_launchpad_repeats_the_last_run(first_run, warehouse):
    settings = request_from(
        {"warehouse": str(warehouse), "horizon": 5}, Warehouse("warehouse")
    ).settings
    assert settings.file == str(first_run[0].parent / "sales.csv")
    assert (settings.warehouse, settings.preset, settings.horizon) == (str(warehouse), "fast", 5)
    anew = request_from(
        {"warehouse": str(warehouse), "file": "new.csv"}, Warehouse("warehouse")
    ).settings
    assert anew.preset == "balanced"


def test_a_mistyped_file_is_not_repeated(second_file, tmp_path):
    warehouse = tmp_path / "new"
    assert run(second_file, warehouse, "--value", "absent").status == 2
    assert run(tmp_path / "mistyped.csv", warehouse).status == 2
    assert request_from({"warehouse": str(warehouse)}, Warehouse("warehouse")).settings.file == str(
        second_file
    )


def test_with_no_last_run_it_takes_the_demo_in_its_own_warehouse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = request_from({}, Warehouse("warehouse")).settings
    assert settings.warehouse == str(tmp_path / "demo-warehouse")
    assert settings.file == str(tmp_path / "demo-warehouse" / "tourism.csv")


def test_the_demo_shows_every_tier_and_the_gap_filler(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = truecast("demo")
    assert outcome.status == 0
    for words in ("cut short", "Leaderboard", "tier_1", "tier_2", "tier_3", "Try next"):
        assert words in outcome.out
    assert len(query(tmp_path / "demo-warehouse", "from observations where is_filled")) > 500
    assert not (tmp_path / "warehouse").exists()


def test_sql_prints_a_table_or_every_row_as_csv(warehouse):
    shown = truecast("sql", "from leaderboard", "--warehouse", warehouse)
    assert "seasonal_naive" in shown.out
    rows = truecast("sql", "from observations", "--csv", "--warehouse", warehouse).out.splitlines()
    assert len(rows) == 1 + 720
    query = "select 1 as a, interval 90 seconds as a"
    assert truecast("sql", query, "--csv", "--warehouse", warehouse).out.endswith("1,00:01:30\n")


@pytest.mark.parametrize(
    ("sql", "complaint"),
    [("drop table forecasts", "read-only"), ("from nowhere", "nowhere"), ("selec", "syntax")],
)
def test_sql_refuses_writes_and_mistakes(warehouse, sql, complaint):
    outcome = truecast("sql", sql, "--warehouse", warehouse)
    assert outcome.status == 2
    assert complaint in outcome.err


def test_sql_without_a_warehouse_says_how_to_get_one(tmp_path):
    outcome = truecast("sql", "select 1", "--warehouse", tmp_path)
    assert outcome.status == 2
    assert "truecast run FILE" in outcome.err


def test_a_fixed_offset_reaches_the_report_the_plot_and_the_export(tmp_path):
    hours = pd.date_range("2024-01-01", periods=24 * 14, freq="h", tz="+05:30")
    frame = pd.DataFrame({"unique_id": "load", "ds": hours, "y": 100 + hours.hour})
    frame.to_csv(tmp_path / "load.csv", index=False)
    warehouse = tmp_path / "warehouse"
    assert "could not be written" not in run(tmp_path / "load.csv", warehouse).out
    assert "ahead: 15 Jan 2024, 00:00" in (warehouse / "report.html").read_text()
    assert (
        truecast("plot", "load", "--warehouse", warehouse, "--out", tmp_path / "p.svg").status == 0
    )
    assert truecast("export", "--warehouse", warehouse, "--out", tmp_path / "f.csv").status == 0
    assert pd.read_csv(tmp_path / "f.csv").ds[0] == "2024-01-15 00:00:00+0530"
