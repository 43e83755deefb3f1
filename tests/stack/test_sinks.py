"""The published tables in SQLite, DuckDB and a folder. `tests/servers` has the rest."""

import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from uuid import UUID

import dagster as dg
import duckdb
import pandas as pd
import pyarrow as pa
import pytest
import yaml
from tests.pipeline.support import (
    Child,
    definitions_of,
    instance_of,
    query,
    run,
    run_until_killed,
    sensor_of,
    statuses,
    truecast,
)
from tests.stack.support import in_sqlite, keywords

from truecast.orchestration import automation
from truecast.warehouse.sinks import database

SOURCES = Path(__file__).parents[2] / "examples" / "sources.yml"
TABLES = "select name from sqlite_master where type = 'table'"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sinks")
    in_sqlite(folder / "web.db", volumes=keywords())
    stock = keywords()[["Market", "keyword"]].drop_duplicates().assign(on_hand=5)
    in_sqlite(folder / "web.db", stock=stock)
    sinks = [f"--sink={folder / name}" for name in ("web.db", "out.duckdb", "files")]
    flags = "--total-by Market --lead-time 2 --sink-tables forecasts,totals,plan,orders,exceptions"
    source = f"sqlite:///{folder}/web.db?table="
    outcome = run(
        f"{source}volumes", folder / "w", *sinks, *flags.split(), f"--stock={source}stock"
    )
    assert outcome.status == 0, outcome.err
    assert "Wrote 36 rows of forecasts" in outcome.out
    return folder


def sink(published, target, *flags):
    return truecast("sink", target, "--warehouse", published / "w", *flags)


def test_every_sink_has_the_published_rows_with_the_run_and_the_keys(published):
    (run_id,) = query(published / "w", "from runs").run_id
    wanted = query(published / "w", "from forecasts order by unique_id, ds")
    with duckdb.connect(published / "out.duckdb", read_only=True) as connection:
        copies = [connection.sql("from forecasts").df()]
    copies += [in_sqlite(published / "web.db", "select * from forecasts")]
    copies += [pd.read_parquet(published / "files" / "forecasts.parquet")]
    for rows in copies:
        rows = rows.assign(ds=pd.to_datetime(rows.ds)).sort_values(["unique_id", "ds"])
        assert (rows.ds.tolist(), rows.q90.tolist()) == (wanted.ds.tolist(), wanted.q90.tolist())
        assert set(rows.run_id) == {run_id}
        assert len(rows.merge(keywords(1), on=["Market", "keyword"])) == len(wanted)
    orders = in_sqlite(published / "web.db", "select * from orders")
    assert orders.quantity.tolist() == pytest.approx(orders.order_up_to - 5, abs=1)


def test_dbt_reads_the_sources_that_are_provided(published, tmp_path):
    (tmp_path / "models").mkdir()
    shutil.copy(SOURCES, tmp_path / "models")
    for table in yaml.safe_load(SOURCES.read_text())["sources"][0]["tables"]:
        columns = ", ".join(column["name"] for column in table.get("columns", [])) or "*"
        sql = f"select {columns} from {{{{ source('truecast', '{table['name']}') }}}}"
        (tmp_path / "models" / f"my_{table['name']}.sql").write_text(sql)
    output = {"type": "duckdb", "path": shutil.copy(published / "out.duckdb", tmp_path)}
    (tmp_path / "profiles.yml").write_text(
        yaml.dump({"p": {"target": "t", "outputs": {"t": output}}})
    )
    (tmp_path / "dbt_project.yml").write_text("{name: team, profile: p}")
    command = [Path(sys.executable).with_name("dbt"), "build", "--no-send-anonymous-usage-stats"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "PASS=11 " in done.stdout) == (0, True), done.stdout


@pytest.mark.parametrize(
    "theirs",
    [
        "drop table plan; create table plan (a); insert into plan values (1)",
        "insert into plan (run_id) values ('mine')",
        "delete from truecast_tables where table_name = 'plan'",
        "update truecast_tables set run_id = 'x', warehouse = 'x', source = 'x';"
        "update forecasts set run_id = 'x'",
    ],
)
def test_a_table_that_is_someone_elses_is_never_replaced(theirs, published, tmp_path):
    target = tmp_path / "a.db"
    assert sink(published, target).status == 0
    in_sqlite(target, theirs)
    before = target.read_bytes()
    outcome = sink(published, target)
    assert (outcome.status, "Rename it" in outcome.err) == (1, True)
    assert target.read_bytes() == before


def test_nor_is_a_file(published, tmp_path):
    keywords().to_parquet(tmp_path / "plan.parquet")
    outcome = sink(published, tmp_path)
    assert (outcome.status, "plan.parquet" in outcome.err) == (1, True)
    assert [file.name for file in tmp_path.iterdir()] == ["plan.parquet"]


def test_a_table_gains_columns_and_keeps_those_that_a_view_may_need(published, tmp_path):
    target = tmp_path / "a.db"
    assert sink(published, target, "--tables", "forecasts").status == 0
    in_sqlite(target, "alter table forecasts drop q10; alter table forecasts add note")
    assert sink(published, target, "--tables", "forecasts,leaderboard").status == 0
    rows = in_sqlite(target, "select q10, note from forecasts")
    assert rows.count().tolist() == [36, 0]
    assert set(in_sqlite(target, TABLES).name) == {"forecasts", "leaderboard", database.LEDGER}
    in_sqlite(target, "alter table forecasts drop q90; alter table forecasts add q90 integer")
    assert "The column q90 of forecasts" in sink(published, target).err
    assert len(in_sqlite(target, "select * from forecasts")) == 36


def test_new_rows_are_noticed_and_a_failed_sink_is_retried(tmp_path, monkeypatch):
    source, target, warehouse = tmp_path / "web.db", tmp_path / "out.db", tmp_path / "w"
    first = keywords()
    in_sqlite(source, volumes=first.assign(volume=first.volume.mask(first.index == 59, 1)))
    in_sqlite(target, orders=keywords(1))  # theirs, and truecast has no orders to write
    flags = "--query", "select * from volumes", "--sink", target
    assert run(source, warehouse, *flags).status == 0
    written = set(in_sqlite(target, "select table_name from truecast_tables").table_name)
    assert written == {"forecasts", "plan", "exceptions"}
    assert len(in_sqlite(target, "select * from orders")) == 12
    tick = sensor_of(warehouse)
    assert "has not changed" in tick().skip_message

    in_sqlite(source, "delete from volumes")
    in_sqlite(source, volumes=keywords(61))
    assert "still be arriving" in tick().skip_message
    monkeypatch.setattr(automation, "QUIET_SECONDS", 0)
    assert tick().run_key == tick().run_key

    in_sqlite(
        target, "create trigger no before insert on plan begin select raise(abort, 'Full'); end"
    )
    old = in_sqlite(target, "select * from forecasts")
    outcome = run(source, warehouse, *flags)
    assert (outcome.status, "Full" in outcome.err, "truecast sink" in outcome.err) == (
        1,
        True,
        True,
    )
    assert in_sqlite(target, "select * from forecasts").equals(old)
    assert statuses(warehouse) == ["succeeded", "succeeded"]
    assert query(warehouse, "from alerts where severity = 'error'").name.tolist() == ["sink_failed"]
    assert "has not changed" in tick().skip_message

    in_sqlite(target, "drop trigger no")
    assert truecast("sink", "--warehouse", warehouse).status == 0
    latest = query(warehouse, "from runs").run_id.iloc[-1]
    assert set(in_sqlite(target, "select run_id from forecasts").run_id) == {latest}
    assert set(in_sqlite(target, "select run_id from exceptions").run_id) <= {latest}
    in_sqlite(source, "drop table volumes")
    assert isinstance(tick(), dg.RunRequest)  # which stops, and so alerts


def test_a_run_that_is_killed_as_it_writes_leaves_the_old_rows_and_alerts(published, tmp_path):
    target, warehouse = tmp_path / "a.db", tmp_path / "w"
    flags = f"sqlite:///{published}/web.db?table=volumes", warehouse, "--sink", target
    assert sink(published, target).status == 0
    old = in_sqlite(target, "select * from forecasts")
    Child(run_until_killed, "truecast.remote.databases.rows.RowDatabase.append", *flags).result()
    assert in_sqlite(target, "select * from forecasts").equals(old)
    with instance_of(warehouse) as instance:
        failure = instance.report_run_failed(killed := instance.get_runs(limit=1)[0])
        context = dg.build_run_status_sensor_context("on_crash", failure, instance, killed)
        definitions_of(warehouse).resolve_sensor_def("on_crash")(context.for_run_failure())
    assert statuses(warehouse) == ["succeeded"]
    assert query(warehouse, "from alerts where severity = 'error'").name.tolist() == ["sink_failed"]


def test_another_column_of_the_same_table_is_another_data_set(published, tmp_path):
    target = tmp_path / "out"
    assert sink(published, target).status == 0
    source = f"sqlite:///{published}/web.db?table=volumes"
    outcome = run(source, tmp_path / "w", "--value", "Market", "--combine", "sum", "--sink", target)
    assert (outcome.status, f"holds the results of {published}" in outcome.err) == (1, True)


@pytest.mark.parametrize(
    ("cells", "kind", "fits"),
    [
        (["7"], pa.int64(), True),
        (["007"], pa.int64(), False),
        ([datetime(2024, 1, 1)], pa.date32(), True),
        ([datetime(2024, 1, 1, 6)], pa.date32(), False),
        ([str(UUID(int=1)), None], pa.uuid(), True),
        (["a"], pa.uuid(), False),
    ],
)
def test_an_older_column_takes_only_what_it_holds_exactly(cells, kind, fits):
    assert (database._exactly(pa.array(cells), kind) is not None) == fits
