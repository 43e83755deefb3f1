"""Shards on a real Dask cluster."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import duckdb
import pytest
from distributed import Client
from tests.pipeline.support import assert_same_results, marts, run, tourism

from truecast.ingest import partitions
from truecast.runner import cluster
from truecast.warehouse import publishing

WORKER = "--nthreads", 1, "--no-nanny", "--memory-limit", 0  # as the manual has it
# Each worker waits in its first shard until the other is in one too. Then one of them dies.
_SABOTAGE = """
import os, pathlib, signal, time
from truecast.runner import work

def dask_setup(worker, forecast=work.forecast_shard):
    def meet_then_forecast(plan, shard):
        notes, deadline = pathlib.Path.cwd(), time.time() + 120
        (notes / f"busy-{worker.name}").touch()
        while len(list(notes.glob("busy-*"))) < 2:
            assert time.time() < deadline, "the shards do not run side by side"
            time.sleep(0.05)
        if worker.name == "doomed":
            os.kill(os.getpid(), signal.SIGKILL)
        return forecast(plan, shard)

    work.forecast_shard = meet_then_forecast
"""


@pytest.fixture
def dask(tmp_path):
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *map(str, words)]
            options = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            process = subprocess.Popen(
                [*command, *options], stderr=subprocess.DEVNULL, cwd=tmp_path
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def test_results_equal_the_local_runs_though_a_worker_is_killed(
    dask, warehouse, clean_second_marts, tmp_path, monkeypatch
):
    """Its files are read, checked and scored apart, and its results stay where they are written."""
    monkeypatch.setattr(partitions, "FEWEST_ROWS", 100)
    monkeypatch.setattr(publishing, "MOST_COPIED", 0)
    rows = tourism(months=72).groupby("unique_id").head(61)
    rows = rows.assign(bucket=rows.groupby("unique_id").ngroup() % 3)
    rows.to_parquet(tmp_path / "sales", partition_cols=["bucket"], index=False)
    contact, sabotage = tmp_path / "scheduler.json", tmp_path / "sabotage.py"
    sabotage.write_text(_SABOTAGE)
    dask("scheduler", "--port", 0, "--scheduler-file", contact)
    options = ["--scheduler-file", contact, *WORKER, "--preload", sabotage]
    doomed, survivor = (dask("worker", "--name", name, *options) for name in ("doomed", "survivor"))
    with Client(scheduler_file=contact, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
        address = client.scheduler.address

    outcome = run(tmp_path / "sales", warehouse, "--scheduler", address, "--shards", "5")

    assert outcome.status == 0, outcome.err
    assert (doomed.poll(), survivor.poll()) == (-9, None)
    found = marts(warehouse)
    assert_same_results({n: x for n, x in clean_second_marts.items() if len(x)}, found)
    with duckdb.connect() as reader:
        reader.execute(f"attach '{warehouse}/truecast.duckdb' as other (read_only)")
        views = reader.sql("select view_name from duckdb_views() where not internal").fetchall()
        assert {("backtests",), ("plan",)} <= set(views)
        assert len(reader.sql("from other.plan")) == len(found["forecasts"])


def test_a_scheduler_that_does_not_answer_is_named(warehouse, second_file, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        outcome = run(second_file, warehouse, "--scheduler", address)
    assert outcome.status == 2
    assert f"No Dask scheduler answers at {address}" in outcome.err


def test_a_run_ends_once_its_last_worker_has_gone(
    dask, warehouse, second_file, tmp_path, monkeypatch
):
    contact, sabotage = tmp_path / "scheduler.json", tmp_path / "sabotage.py"
    sabotage.write_text(_SABOTAGE)
    (tmp_path / "busy-with-no-other").touch()
    dask("scheduler", "--port", 0, "--scheduler-file", contact)
    dask("worker", "--name", "doomed", "--scheduler-file", contact, *WORKER, "--preload", sabotage)
    with Client(scheduler_file=contact, timeout=120) as client:
        client.wait_for_workers(1, timeout=120)
        address = client.scheduler.address
    monkeypatch.setattr(cluster, "PATIENCE", 3)
    monkeypatch.setattr(cluster, "REPLACEMENT", 1)

    outcome = run(second_file, warehouse, "--scheduler", address)

    assert outcome.status == 2
    assert "has had no workers" in outcome.err
