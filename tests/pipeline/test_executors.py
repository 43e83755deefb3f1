"""A process for each step, selections of assets, and the stages with no Dagster at all."""

import logging
import os
import subprocess
import sys
from threading import Event, Thread
from types import SimpleNamespace

import dagster as dg
import pytest
from tests.pipeline.support import (
    PRELOADED,
    assert_same_results,
    instance_of,
    results,
    run,
    run_config,
    statuses,
)

from truecast.core.errors import InputError
from truecast.orchestration.definitions import definitions
from truecast.runner import stages
from truecast.runner.request import request_from
from truecast.runner.run import open_run
from truecast.warehouse.folder import Warehouse

FAST = {"preset": "fast", "horizon": 3, "origins": 3}


def job_of_processes():
    server = {"forkserver": {"preload_modules": [*PRELOADED, __name__]}}
    executor = dg.multiprocess_executor.configured({"start_method": server})
    job = dg.define_asset_job("processes", executor_def=executor)
    whole = dg.Definitions(definitions.assets, jobs=[job], resources=definitions.resources)
    return whole.resolve_job_def("processes")


def test_the_multiprocess_executor_gives_the_same(warehouse, second_file, clean_second_results):
    config = run_config({"file": str(second_file), "warehouse": str(warehouse), **FAST})
    with (
        instance_of(warehouse) as instance,
        dg.execute_job(dg.reconstructable(job_of_processes), instance, config) as done,
    ):
        assert done.success
        assert len({event.pid for event in done.get_step_success_events()}) > 9
    assert statuses(warehouse) == ["succeeded", "succeeded"]
    assert_same_results(results(warehouse), clean_second_results)
    assert {path.name for path in (warehouse / "state").iterdir()} <= {
        "lock",
        "checkpoint",
        "read_at",
    }


def step(warehouse, file, run_id, leader, ended=()):
    """As a step's own process opens the run that the process `leader` conducts."""
    orchestrator = SimpleNamespace(
        process_of=lambda _: leader, has_ended=ended.__contains__, report_killed=lambda *_: None
    )
    request = request_from({"file": str(file), **FAST}, Warehouse(warehouse))
    return open_run(request, run_id, logging.getLogger("run"), orchestrator)


@pytest.fixture
def leader():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize("is_killed", [False, True])
def test_another_run_waits_between_two_steps(is_killed, warehouse, second_file, leader):
    with step(warehouse, second_file, "first", leader.pid) as first:
        stages.find_files(first)
    ended, has_begun = [], Event()

    def second_run():
        with step(warehouse, second_file, "second", os.getpid(), ended):
            has_begun.set()

    (thread := Thread(target=second_run)).start()
    assert not has_begun.wait(1)
    with step(warehouse, second_file, "first", leader.pid) as again:
        assert again.row == first.row
    assert not has_begun.is_set()
    leader.kill() if is_killed else ended.append("first")
    thread.join(60)

    record = Warehouse(warehouse).record
    assert [row.status for row in record.runs] == ["succeeded", "interrupted", "interrupted"]
    assert record.read("alerts", "first")["name"].to_pylist() == ["run_failed"] * is_killed


def test_a_failed_step_ends_the_run_for_the_others(warehouse, tmp_path, leader):
    opening = warehouse, tmp_path / "absent.csv", "run", leader.pid
    with pytest.raises(InputError, match=r"absent\.csv"), step(*opening) as failing:
        stages.find_files(failing)
    with pytest.raises(InputError, match="Another step has ended this run"), step(*opening):
        pass
    assert statuses(warehouse) == ["succeeded", "stopped"]


def materialize(warehouse, selection):
    with instance_of(warehouse) as instance:
        config = run_config({"warehouse": str(warehouse)})
        arguments = dict(resources=definitions.resources, instance=instance, run_config=config)
        return dg.materialize(definitions.assets, selection=selection, **arguments)


def test_a_selection_of_dbt_assets_builds_that_selection(warehouse, monkeypatch):
    built, build = [], stages.build
    monkeypatch.setattr(stages, "build", lambda *a: built.append(build(*a)) or built[-1])
    done = materialize(warehouse, ["pinball_losses"])

    assert {node.name for node in built[0]} == {
        "backtests",
        "origins",
        "candidates",
        "volume_thirds",
        "sampled_backtests",
        "compared_rows",
        "pinball_losses",
    }
    (event,) = done.get_asset_materialization_events()
    assert event.materialization.metadata["dagster/row_count"].value > 0


def test_publishing_a_selection_builds_the_rest(first_run, warehouse):
    assert materialize(warehouse, ["leaderboard", "warehouse"]).success
    assert statuses(warehouse) == ["succeeded", "succeeded"]
    assert_same_results(results(warehouse), results(first_run[0]))


def test_checks_run_without_their_assets(warehouse, second_file):
    assert run(second_file, warehouse).status == 0
    done = materialize(
        warehouse, dg.AssetSelection.checks_for_assets("panel", "warehouse", "series")
    )
    passed = {each.check_name for each in done.get_asset_check_evaluations() if each.passed}
    assert {"schema", "gaps", "no_drift", "unique_series_unique_id"} <= passed
    assert not done.get_asset_materialization_events()
