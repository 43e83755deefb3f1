"""Deliveries out of order, cut short or in a new unit."""

import shutil

import pandas as pd
import pytest
from tests.pipeline.support import (
    assert_same_results,
    deliver,
    query,
    results,
    run,
    tourism,
    truecast,
)

from truecast.runner.request import last_settings
from truecast.warehouse.folder import Warehouse

ACI = "--interval-method", "aci"


def live(warehouse):
    return query(warehouse, "from live_accuracy where tier = 'all'").iloc[0]


def test_a_delivery_that_has_lost_its_values_changes_nothing(first_run, warehouse, tmp_path):
    outcome = run(deliver(tmp_path / "a.csv", 61, tourism()[: 8 * 72]), warehouse)
    assert outcome.status == 2
    assert "lost 33% of the values" in outcome.err
    assert_same_results(results(warehouse), results(first_run[0]))


def test_an_older_file_is_refused_and_if_forced_is_never_scored_as_live(warehouse, tmp_path):
    newer, older = deliver(tmp_path / "newer.csv", 63), deliver(tmp_path / "older.csv", 60)
    assert run(newer, warehouse).status == 0
    before = live(warehouse)
    outcome = run(older, warehouse, "--horizon", 2)
    assert (outcome.status, "ends earlier" in outcome.err) == (2, True)

    assert run(older, warehouse, "--horizon", 2, "--accept-loss").status == 0
    assert not last_settings(Warehouse(warehouse))["accept_loss"]
    assert run(newer, warehouse).status == 0
    assert before.scored == 12 * 3
    pd.testing.assert_series_equal(live(warehouse), before)


@pytest.mark.slow
def test_a_new_unit_changes_no_live_score_and_no_adaptive_interval(tmp_path):
    plain, rescaled, frame = tmp_path / "plain", tmp_path / "rescaled", tourism()
    assert run(deliver(tmp_path / "a.csv", 60), plain, *ACI).status == 0
    shutil.copytree(plain, rescaled, symlinks=True)
    in_grams = frame.assign(y=frame.y * 1000)
    for months in (62, 63):
        assert run(deliver(tmp_path / "a.csv", months), plain, *ACI).status == 0
        assert run(deliver(tmp_path / "b.csv", months, in_grams), rescaled, *ACI).status == 0

    measures = ["mase", "crps", "coverage_80", "scored"]
    assert list(live(rescaled)[measures]) == pytest.approx(list(live(plain)[measures]), rel=0.01)
    for sql, factor in [
        ("select revision from revisions where tier = 'all'", 1),
        ("select sum(q90 - q10) from forecasts", 1000),
    ]:
        assert query(rescaled, sql).values == pytest.approx(
            factor * query(plain, sql).values, rel=0.05
        )


def test_adaptive_intervals_are_not_reused_once_there_are_live_errors(tmp_path):
    fresh, grown = tmp_path / "fresh", tmp_path / "grown"
    assert run(deliver(tmp_path / "a.csv", 60), grown, *ACI).status == 0
    for warehouse in fresh, grown:
        assert run(deliver(tmp_path / "a.csv", 63), warehouse, *ACI).status == 0
    keys = {Warehouse(warehouse).record.last_success.fingerprint for warehouse in (fresh, grown)}
    assert len(keys) == 2
    assert not query(fresh, "select q90 from forecasts").equals(
        query(grown, "select q90 from forecasts")
    )


def test_numbered_steps_stay_numbers_through_every_result(tmp_path):
    warehouse, frame = tmp_path / "warehouse", tourism().assign(ds=[*range(1, 73)] * 12)
    theirs = frame[frame.ds.between(55, 57)].rename(columns={"y": "forecast"}).assign(cutoff=54)
    theirs.to_csv(tmp_path / "theirs.csv", index=False)
    flags = *ACI, "--total-over", 3, "--against", tmp_path / "theirs.csv"
    for last in 60, 62:
        frame[frame.ds <= last].to_csv(tmp_path / "a.csv", index=False)
        outcome = run(tmp_path / "a.csv", warehouse, *flags)
        assert outcome.status == 0, outcome.err

    assert list(query(warehouse, "select distinct ds from forecasts order by ds").ds) == [
        63,
        64,
        65,
    ]
    assert live(warehouse).scored == 12 * 2
    assert query(warehouse, "from leaderboard where model = 'yours'").mase.max() == 0
    assert "3 steps ahead: 63 to 65" in (warehouse / "report.html").read_text()
    page = tmp_path / "page.html"
    assert truecast("plot", frame.unique_id[0], "--warehouse", warehouse, "--out", page).status == 0
    assert "Backtest from 54" in page.read_text()


def test_failed_fits_are_told_wherever_results_are_shown(tmp_path):
    frame, warehouse = tourism(), tmp_path / "warehouse"
    frame[(frame.ds >= "2020-03") | (frame.index < 72)].to_csv(tmp_path / "a.csv", index=False)
    summary = run(tmp_path / "a.csv", warehouse, "--models", "markov_ar").out
    exported = truecast("export", "--warehouse", warehouse, "--out", tmp_path / "out.csv").out
    for text in summary, exported, (warehouse / "report.html").read_text():
        assert "markov_ar could not fit 11 of 12 series" in text
    row = query(warehouse, "from leaderboard where is_published and tier = 'all'").iloc[0]
    assert pd.isna(row["rank"])
    assert row.fallback_share == pytest.approx(11 / 12, abs=0.05)


def test_a_comparison_is_made_anew_when_its_dates_are_read_another_way(tmp_path):
    days = pd.date_range("2023-10-01", "2024-06-30")
    pd.DataFrame({"ds": days, "y": 50 + days.dayofweek}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "theirs.csv").write_text("cutoff,date,forecast\n02/02/2024,03/02/2024,50\n")
    for order, date in {"dmy": "2024-02-03", "mdy": "2024-03-02"}.items():
        flags = "--against", tmp_path / "theirs.csv", "--horizon", 35, "--date-order", order
        assert run(tmp_path / "a.csv", tmp_path / "warehouse", *flags).status == 0
        theirs = query(tmp_path / "warehouse", "from backtests where model = 'yours'")
        assert list(theirs.ds) == [pd.Timestamp(date)]
