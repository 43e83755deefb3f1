"""The schedule, the sensor, and what is pruned as time goes by."""

import os
from dataclasses import replace
from datetime import timedelta

import dagster as dg
from tests.pipeline.support import definitions_of, deliver, instance_of, run, sensor_of

from truecast.orchestration import automation
from truecast.orchestration.definitions import definitions
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.pruning import prune_cache


def on_schedule(warehouse):
    return definitions_of(warehouse).resolve_schedule_def("on_schedule")()


def test_the_schedule_repeats_the_last_run(first_run, warehouse):
    request = on_schedule(warehouse)
    dg.validate_run_config(definitions.resolve_job_def("forecast"), request.run_config)
    config = request.run_config["resources"]["run"]["config"]
    assert config["file"] == str(first_run[0].parent / "sales.csv")
    assert (config["warehouse"], config["horizon"]) == (str(warehouse), 3)


def test_nothing_is_repeated_before_a_first_run(tmp_path):
    assert isinstance(on_schedule(tmp_path / "new"), dg.SkipReason)
    assert isinstance(sensor_of(tmp_path / "new")(), dg.SkipReason)


def test_the_sensor_waits_until_a_changed_file_has_arrived(warehouse, tmp_path, monkeypatch):
    tick, incoming = sensor_of(warehouse), deliver(tmp_path / "incoming.csv", 62)
    os.utime(incoming, (0, 0))
    file = deliver(tmp_path / "sales.csv", 61)
    assert run(file, warehouse).status == 0
    assert "has not changed" in tick().skip_message

    incoming.replace(file)  # moved into place, with a date from long ago
    assert "still be arriving" in tick().skip_message
    monkeypatch.setattr(automation, "QUIET_SECONDS", 0)
    request = tick()
    assert request.run_config["resources"]["run"]["config"]["file"] == str(file)
    assert tick().run_key == request.run_key  # so Dagster launches it once

    file.unlink()
    assert isinstance(tick(), dg.SkipReason)


def test_retention_forgets_old_forecasts_and_dagsters_history_but_not_their_rows(
    warehouse, second_file
):
    record = Warehouse(warehouse).record
    (first,) = record.runs
    record.write_run(replace(first, started_at=first.started_at - timedelta(days=31)))
    config = second_file.with_name("truecast.toml")
    config.write_text("retention = 30\n[events.sale]\ndates = [2016-01-01]")  # a bare date, too
    assert run(second_file, warehouse, "--config", config).status == 0
    _, second = record.runs
    assert set(record.read("published")["run_id"].to_pylist()) == {second.run_id}
    with instance_of(warehouse) as instance:
        assert instance.get_run_ids() == [second.run_id]
        assert not instance.all_logs(first.run_id)


def test_the_cache_keeps_what_the_last_three_deliveries_used(warehouse):
    folder = Warehouse(warehouse)
    (latest,) = folder.record.runs
    for months_ago in range(1, 5):
        name, then = f"ago-{months_ago}", latest.started_at - timedelta(days=30 * months_ago)
        folder.record.write_run(replace(latest, run_id=name, fingerprint=name, started_at=then))
        used = folder.cache / name
        used.touch()
        os.utime(used, (then.timestamp() + 1,) * 2)
    prune_cache(folder)
    assert {path.name for path in folder.cache.glob("ago-*")} == {"ago-1", "ago-2"}
