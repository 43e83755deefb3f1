"""Whatever goes wrong, what is published is whole, the cause is named and nothing is lost."""

import signal

import dagster as dg
from tests.pipeline.support import (
    Child,
    assert_same_results,
    definitions_of,
    instance_of,
    query,
    results,
    run,
    run_until_killed,
    run_with_room_for,
    statuses,
)

from truecast.orchestration.definitions import definitions
from truecast.runner import work
from truecast.warehouse.folder import Warehouse

SHARDS = ("--shards", "3")
BEFORE_THE_SWAP = [
    "truecast.runner.stages.read",
    "truecast.runner.work.learn",
    "truecast.runner.work.forecast_shard",
    "truecast.warehouse.publishing.load",
    "truecast.warehouse.build:Build.seal",
]


def forecast_job():
    return definitions.resolve_job_def("forecast")


def shard_files(warehouse):
    """When each result of a run in three shards was written."""
    files = warehouse.glob("store/*/shards-3/**/forecasts/shard*.parquet")
    return {file: file.stat().st_mtime_ns for file in files}


def test_kill_9_at_any_stage(warehouse, second_file, clean_second_results):
    before, finished = results(warehouse), {}
    for point in BEFORE_THE_SWAP:
        child = Child(run_until_killed, point, second_file, warehouse, *SHARDS)
        assert child.result() is None
        assert child.process.exitcode == -signal.SIGKILL
        assert_same_results(results(warehouse), before)
        assert finished.items() <= shard_files(warehouse).items()
        finished = shard_files(warehouse)
    assert len(finished) == 3

    just_after = "truecast.warehouse.publishing.publish"
    assert Child(run_until_killed, just_after, second_file, warehouse, *SHARDS).result() is None
    assert_same_results(results(warehouse), clean_second_results)

    assert run(second_file, warehouse, *SHARDS).status == 0
    assert shard_files(warehouse) == finished
    assert statuses(warehouse) == ["succeeded", *["interrupted"] * 5, "succeeded", "succeeded"]
    assert len(query(warehouse, "from alerts where message like '%killed%'")) == 5
    succeeded = query(warehouse, "from runs where status = 'succeeded'").run_id
    assert {file.stem for file in warehouse.glob("record/published/*")} == set(succeeded)
    assert [len(list(warehouse.glob(f"{name}/*"))) for name in ("builds", "store")] == [1, 1]
    with instance_of(warehouse) as instance:
        assert all(dagster_run.is_finished for dagster_run in instance.get_runs())


def test_the_sensor_alerts_on_a_killed_run(warehouse, second_file):
    Child(run_until_killed, BEFORE_THE_SWAP[0], second_file, warehouse).result()
    on_crash = definitions_of(warehouse).resolve_sensor_def("on_crash")
    with instance_of(warehouse) as instance:
        killed = instance.get_runs(limit=1)[0]
        failure = instance.report_run_failed(killed)
        context = dg.build_run_status_sensor_context("on_crash", failure, instance, killed)
        on_crash(context.for_run_failure())
    assert statuses(warehouse) == ["succeeded", "interrupted"]
    assert query(warehouse, "from alerts where severity = 'error'").run_id.tolist() == [
        killed.run_id
    ]


def test_ctrl_c_is_not_a_failure(warehouse, second_file, monkeypatch):
    def interrupted(*_):
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            raise RuntimeError("a library trips as it tidies up")

    monkeypatch.setattr(work, "learn", interrupted)
    outcome = run(second_file, warehouse)
    assert (outcome.status, outcome.err) == (1, "Interrupted.\n")
    record = Warehouse(warehouse).record
    assert [row.status for row in record.runs] == ["succeeded", "interrupted"]
    assert "run_failed" not in record.read("alerts")["name"].to_pylist()


def test_a_disk_with_no_room_for_the_build(warehouse, second_file, clean_second_results):
    before = results(warehouse)
    room = (warehouse / "truecast.duckdb").stat().st_size // 2
    outcome = Child(run_with_room_for, room, second_file, warehouse).result()
    assert outcome.status == 1
    assert "File too large" in outcome.err
    assert "Traceback" not in outcome.err
    assert_same_results(results(warehouse), before)
    assert run(second_file, warehouse).status == 0
    assert statuses(warehouse) == ["succeeded", "failed", "succeeded"]
    assert_same_results(results(warehouse), clean_second_results)


def test_a_shard_that_throws_is_reexecuted_without_the_finished_ones(
    warehouse, second_file, clean_second_results, monkeypatch
):
    def break_the_second(plan, shard, forecast=work.forecast_shard):
        if shard == plan.names[1]:
            raise ZeroDivisionError("a bad shard")
        return forecast(plan, shard)

    before = results(warehouse)
    with monkeypatch.context() as patch:
        patch.setattr(work, "forecast_shard", break_the_second)
        outcome = run(second_file, warehouse, *SHARDS)
    assert (outcome.status, outcome.err) == (1, "The run failed. ZeroDivisionError: a bad shard\n")
    assert_same_results(results(warehouse), before)
    assert len(query(warehouse, "from alerts where message like '%a bad shard'")) == 1

    with instance_of(warehouse) as instance:
        options = dg.ReexecutionOptions.from_failure(instance.get_runs(limit=1)[0].run_id, instance)
        job = dg.reconstructable(forecast_job)
        with dg.execute_job(job, instance, reexecution_options=options) as again:
            steps = [event.step_key for event in again.get_step_success_events()]
    assert "shard_results.shard[2]" in steps
    assert "shard_results.shard[1]" not in steps
    assert "panel" not in steps
    assert statuses(warehouse) == ["succeeded", "failed", "succeeded"]
    assert_same_results(results(warehouse), clean_second_results)


def test_two_runs_at_once_take_turns(first_run, tmp_path):
    file, warehouse = first_run[0].with_name("sales.csv"), tmp_path / "new"
    children = [Child(run, file, warehouse) for _ in range(2)]
    outcomes = [child.result() for child in children]
    assert [outcome.status for outcome in outcomes] == [0, 0]
    assert sum("Waiting for another run" in outcome.out for outcome in outcomes) == 1
    runs = query(warehouse, "from runs order by started_at")
    assert runs.status.tolist() == ["succeeded"] * 2
    assert runs.finished_at[0] < runs.started_at[1]
    assert_same_results(results(warehouse), results(first_run[0]))
