"""Replays of past deliveries, against warehouses that really had them."""

import dagster as dg
import pandas as pd
import pytest
from tests.pipeline.support import (
    definitions_of,
    deliver,
    instance_of,
    marts,
    query,
    run,
    run_config,
    statuses,
    truecast,
)
from tests.planning.support import DAYS, shop, until
from tests.stack.support import values_of

from truecast.core.errors import InputError
from truecast.core.settings import Settings
from truecast.ingest import read_frame
from truecast.runner.request import last_settings
from truecast.warehouse.folder import Warehouse

LIVE = "live_accuracy", "live_accuracy_by_date", "drift"
ENDS = {58: "2019-10-31", 59: "2019-11-30", 60: "2019-12-31"}


def test_a_reading_is_that_of_the_file_as_it_stood():
    rows = shop()
    rows = rows[(rows.unique_id != "01/tea") | (rows.date > DAYS[104])]  # launched in the horizon
    rows = rows[(rows.unique_id != "02/tea") | (rows.date > DAYS[150])]  # and long after it
    asked = {"file": "f", "known": "price", "past": "promo", "value": "units", "horizon": 14}
    then = read_frame(until(rows, 100), Settings.of(asked)).panel
    now = read_frame(until(rows, 239), Settings.of(asked | {"as_of": DAYS[99].date()})).panel
    assert (now.ids.tolist(), now.new_items.ids.tolist()) == (then.ids.tolist(), ["01/tea"])
    for part in (lambda p: p.y, lambda p: p.known["price"], lambda p: p.past["promo"]):
        assert part(now).values.tolist() == part(then).values.tolist()


@pytest.mark.parametrize(
    ("as_of", "totals"),
    [("2024-03-31", [744, 696, 744]), ("2024-03", [744, 696, 744]), ("2024-03-15", [744, 696])],
)
def test_a_period_that_had_not_ended_is_left_out(as_of, totals, tmp_path):
    hours = pd.date_range("2024-01-01", "2024-06-30 23:00", freq="h")
    pd.DataFrame({"ds": hours, "y": 1}).to_csv(file := tmp_path / "log.csv", index=False)
    assert values_of(file, as_of=as_of, freq="MS", combine="sum")[2] == totals
    with pytest.raises(InputError, match="The data begins on 2024-01-01"):
        values_of(file, as_of="2023-12-31")


@pytest.mark.slow
def test_a_backfill_in_any_order_scores_as_the_real_deliveries_did(tmp_path, monkeypatch):
    real, replayed, file = tmp_path / "real", tmp_path / "replayed", tmp_path / "sales.csv"
    for months in (58, 59, 60):
        assert run(deliver(file, months), real).status == 0

    assert run(file, replayed, "--as-of", ENDS[59], "--sink", tmp_path / "out").status == 0
    assert query(replayed, "from forecasts").cutoff.max() == pd.Timestamp("2019-11")
    assert "a replay as of 2019-11-30" in (replayed / "report.html").read_text()
    assert last_settings(Warehouse(replayed))["as_of"] is None
    assert truecast("sink", "--warehouse", replayed).status == 2
    assert not (tmp_path / "out").exists()
    assert run(file, replayed).status == 0
    with instance_of(replayed) as instance:
        dates = instance.get_dynamic_partitions("deliveries")
        assert {"2018-12-31", ENDS[58]} < set(dates) and ENDS[60] not in dates
        job = definitions_of(replayed).resolve_job_def("replay")
        assert job.execute_in_process(partition_key=ENDS[58], instance=instance).success

        config, job = run_config({}), definitions_of(replayed).resolve_job_def("forecast")
        with pytest.raises(InputError, match="The earlier steps ran with as_of"):
            job.execute_in_process(config, instance, asset_selection=[dg.AssetKey("leaderboard")])

    assert statuses(replayed) == ["succeeded", "succeeded", "replayed", "stopped"]
    assert query(replayed, "from runs").is_replay.tolist() == [True, False, True, False]
    ours, theirs = marts(replayed), marts(real)
    for table in ("forecasts", *LIVE):
        assert len(ours[table])
        pd.testing.assert_frame_equal(ours[table], theirs[table])
    revisions = "select tier, revision, scored from revisions"
    pd.testing.assert_frame_equal(query(replayed, revisions), query(real, revisions))
    assert "2 replays" in (replayed / "report.html").read_text()

    # Another model, replayed where a forecast was really published, changes nothing.
    monkeypatch.setenv("TRUECAST_ALERT_URLS", "json://127.0.0.1:1")
    outcome = run(file, real, "--as-of", ENDS[59], "--models", "naive", "--max-outlier-ratio", 1)
    assert "Building the marts" in outcome.out
    assert (outcome.status, "published forecasts are as they were" in outcome.out) == (0, True)
    assert set(query(real, "from alerts join runs using (run_id) where is_replay").status) == {
        "replay"
    }
    for table, rows in marts(real).items():
        pd.testing.assert_frame_equal(rows, theirs[table])
