"""Each fault is caught and named, and what is merely lively is not."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from tests.quality.panels import JANUARY_2010, failures, panel_of, results_of, sales

from truecast import ingest, quality
from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.settings import Settings
from truecast.ingest.reading import Finding
from truecast.quality.checks import CHECKS
from truecast.quality.records import CHECKS_SCHEMA, checks_table


def test_clean_data_passes_in_silence_every_check_that_runs(capsys):
    y = sales()
    results = results_of(panel_of(y), panel_of(y[:, :-1]))
    not_run = {"freshness", "own_expectations", "own_blocking_expectations"}
    assert [(r.name, r.passed) for r in results] == [
        (check.name, None if check.name in not_run else True) for check in CHECKS
    ]
    assert capsys.readouterr() == ("", "")


def test_only_what_would_make_results_wrong_blocks():
    assert {check.name for check in CHECKS if check.blocking} == {
        "schema",
        "same_data_set",
        "unreadable_values",
        "conflicting_duplicates",
        "latest_date",
        "lost_values",
        "own_blocking_expectations",
    }


def test_importing_is_light():
    code = "import sys, truecast.quality; print({'great_expectations', 'apprise'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "where", "value", "example"),
    [
        ("stuck_values", slice(-8, None), 170, {"stuck_ds": "2015-05-01", "stuck_run": "8"}),
        ("stuck_values", slice(24, 34), 170, {"stuck_ds": "2012-01-01", "stuck_y": "170"}),
        ("stuck_values", np.r_[10:20, 40:52], 170, {"stuck_ds": "2013-05-01", "stuck_run": "12"}),
        ("outliers", 30, 4000, {"outlier_ds": "2012-07-01", "outlier_y": "4000"}),
        ("outliers", [9, 30, 50], -9999, {"outlier_ds": "2010-10-01", "outlier_y": "-9999"}),
        ("level_shift", -1, 0, {"shift_ds": "2015-12-01", "shift_y": "0"}),
        ("gaps", slice(10, 50, 2), np.nan, {"gaps": "20", "length": "72"}),
    ],
)
def test_a_fault_in_one_series_of_few_is_named(name, where, value, example):
    y = sales()
    y[1, where] = value
    result = failures(panel_of(y))[name]
    assert (result.failures, result.stops_run) == (1, False)
    assert result.examples[0].items() >= {"unique_id": "s1", **example}.items()


@pytest.mark.parametrize(("factor", "periods"), [(0.5, 1), (2, 4), (1000, 3), (0.001, 20)])
def test_a_level_shift_is_measured(factor, periods):
    y = sales(1)
    y[0, -periods:] *= factor
    (example,) = failures(panel_of(y))["level_shift"].examples
    assert pd.Timestamp(example["shift_ds"]) == pd.Timestamp("2016") - pd.DateOffset(months=periods)
    if factor > 0.1:
        assert float(example["shift_factor"]) == pytest.approx(max(factor, 1 / factor), rel=0.2)


def test_an_old_spike_does_not_hide_a_lasting_fall():
    y = sales(1)
    y[0, 20] *= 4
    y[0, -5:] *= 0.4
    assert failures(panel_of(y))["level_shift"].examples[0]["shift_ds"] == "2015-08-01"


def test_habits_are_no_faults():
    rng = np.random.default_rng(1)
    december_peak = np.tile([10] * 11 + [200], 6) * rng.lognormal(0, 0.05, 72)
    intermittent = rng.poisson(0.3, 72) * rng.integers(1, 9, 72)
    launched = np.r_[np.zeros(68), 90, 95, 85, 92]
    price_list = np.repeat([9.9, 10.5, 10.9, 11.5, 12.0, 12.5], 12)
    around_zero = np.cumsum(rng.normal(0, 1, 72))
    below_one = np.r_[np.zeros(5), np.full(25, 0.5), np.linspace(1, 90, 42)]
    rows = [
        below_one,
        december_peak,
        intermittent,
        launched,
        price_list,
        around_zero,
        np.full(72, 5.0),
    ]
    assert failures(panel_of(rows)) == {}


@pytest.mark.parametrize("length", [1, 2, 9])
def test_very_short_series_pass(length):
    y = sales(2, length)
    assert failures(panel_of(y), panel_of(y)) == {}


@pytest.fixture
def spiky():
    """Page views: heavy tails, and here and there a burst."""
    rng = np.random.default_rng(2)
    y = np.rint(sales(400) * rng.lognormal(0, 0.5, (400, 72)))
    y[np.arange(0, 400, 40), rng.integers(10, 60, 10)] *= 80
    return y


def test_scattered_spikes_in_a_large_panel_are_tolerated_unless_asked(spiky):
    assert failures(panel_of(spiky)) == {}
    assert failures(panel_of(spiky), tolerated_share=0)["outliers"].failures >= 5


def test_one_gross_fault_stands_out_in_a_large_panel(spiky):
    spiky[7, -2:] *= 1000
    assert failures(panel_of(spiky))["level_shift"].examples[0]["unique_id"] == "s7"


def test_a_few_series_that_stick_together_are_reported(spiky):
    spiky[1:7, -8:] = spiky[1:7, [-8]]
    assert failures(panel_of(spiky))["stuck_values"].failures == 6


def test_the_total_shows_a_collapse_that_noise_hides_in_each_series():
    y = np.random.default_rng(4).poisson(2, (400, 72)).astype(float)
    y[:, -1] //= 2
    found = failures(panel_of(y))
    assert list(found) == ["total_shift"]
    assert f"{y[:, -2].sum():.0f} to" in found["total_shift"].message


def test_a_discontinued_product_in_a_catalogue_is_no_news():
    y = sales(200)
    y[3, -7:] = 0
    assert failures(panel_of(y)) == {}


def test_a_series_that_lately_fell_behind_is_reported():
    y = sales()
    result = failures(panel_of([y[0], y[1, :-4], y[2, :20]]))["stalled_series"]
    assert result.examples == [{"unique_id": "s1", "last_ds": "2015-08-01", "periods_behind": "4"}]


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_old_data_is_stale_only_if_it_was_live_or_the_user_sets_a_limit(zone):
    now, hours = datetime.now(UTC), Calendar("minute", 60, timezone=zone)
    start = hours.periods(pd.DatetimeIndex([now - timedelta(days=33)]))[0]
    panel = panel_of(sales(1), hours, start)  # ends 30 days ago
    assert failures(panel, watched_since=now - timedelta(days=5)) == {}
    assert list(failures(panel, watched_since=now - timedelta(days=40))) == ["freshness"]
    assert list(failures(panel, max_age_days=29)) == ["freshness"]
    assert failures(panel, max_age_days=31) == {}


def test_a_vanished_series_is_named():
    y = sales(5)
    found = failures(panel_of(y[:4]), panel_of(y))
    assert list(found) == ["vanished_series"]
    assert found["vanished_series"].examples == [{"unique_id": "s4", "last_ds": "2015-12-01"}]


def test_rewritten_history_shows_both_values():
    old = np.rint(sales())
    new = old.copy()
    new[2, 12], new[0, 3] = old[2, 12] + 9, np.nan
    found = failures(panel_of(new), panel_of(old))
    assert [list(row.values()) for row in found["rewritten_history"].examples] == [
        ["s0", "2010-04-01", f"{old[0, 3]:.0f}", "missing", "1"],
        ["s2", "2011-01-01", f"{old[2, 12]:.0f}", f"{new[2, 12]:.0f}", "1"],
    ]


def test_a_moving_window_rounding_and_a_provisional_last_value_are_no_rewrite():
    y = sales()
    old = y[:, :-2].copy()
    old[:, -1] *= 0.9
    assert failures(panel_of(y[:, 2:].round(1), start=JANUARY_2010 + 2), panel_of(old)) == {}


def test_new_units_are_reported_with_their_factor():
    y = sales()
    found = failures(panel_of(y * [[1], [0.001], [1]]), panel_of(y))
    assert found["unit_change"].examples == [{"unique_id": "s1", "rescaled_by": "0.001"}]


def test_a_cut_off_export_is_reported_and_a_much_longer_one_is_not():
    y = sales()
    found = failures(panel_of(y[:, :30]), panel_of(y), accept_loss=True)
    assert "90 values" in found["volume_change"].message
    assert failures(panel_of(y), panel_of(y[:, :30])) == {}


def test_a_lasting_problem_keeps_its_fingerprint_and_a_wider_one_does_not():
    y = sales()
    y[0, -9:] = 170
    first, later = (failures(panel_of(rows))["stuck_values"] for rows in (y[:, :-1], y))
    y[1, -9:] = 170
    assert first.fingerprint == later.fingerprint
    assert later.fingerprint != failures(panel_of(y))["stuck_values"].fingerprint


def test_findings_become_stored_results():
    rows = [{"row": "7", "value": "n/ä"}]
    twice = pd.DataFrame([{"unique_id": "a", "ds": 1, "y": 5}] * 2)
    findings = [
        Finding("unreadable_values", 4, "Bad.", rows, pd.DataFrame(rows)),
        Finding("repeated_rows", 2, "Two.", [], twice),
    ]
    found = failures(panel_of(sales()), findings=findings)
    assert [name for name in found if found[name].stops_run] == ["unreadable_values"]
    table = checks_table(list(found.values()), "run")
    stored = table.to_pylist()
    assert table.schema == CHECKS_SCHEMA
    assert [(row["failures"], row["message"]) for row in stored] == [(4, "Bad."), (2, "Two.")]
    assert json.loads(stored[0]["examples"]) == rows


@pytest.mark.parametrize("rows", [sales()[:2], sales(seed=1)[:, ::-1], []])
def test_a_blocked_reading_raises_no_alarms_that_follow_from_it(rows):
    unreadable = Finding(
        "unreadable_values", 1, "Not a number.", [], pd.DataFrame({"value": ["x"]})
    )
    results = results_of(panel_of(rows), panel_of(sales()), findings=[unreadable])
    assert [r.name for r in results if r.failed] == ["unreadable_values"]
    (gaps,) = (r for r in results if r.name == "gaps")
    assert (gaps.passed, gaps.message) == (
        None,
        "Not run: unreadable_values stopped the run first.",
    )


def test_an_empty_panel_does_not_pass():
    assert failures(panel_of([]))["schema"].stops_run


def test_users_set_thresholds_and_severity():
    y = sales(1)
    y[0, 30] = 4000
    panel = panel_of(y)
    assert failures(panel, max_outlier_ratio=100) == failures(panel, skip_checks=["outliers"]) == {}
    skipped = {r.name: r.passed for r in results_of(panel, skip_checks=["outliers"])}
    assert (skipped["outliers"], skipped["vanished_series"], skipped["gaps"]) == (None, None, True)
    assert failures(panel, blocking_checks=["outliers"])["outliers"].stops_run
    with pytest.raises(InputError, match="unreadable_values is not an optional check"):
        failures(panel, skip_checks=["unreadable_values"])


@pytest.mark.parametrize(
    ("name", "expectation", "change"),
    [
        ("repeated_rows", "compound_columns_to_be_unique", lambda f: pd.concat([f, f[:1]])),
        (
            "conflicting_duplicates",
            "compound_columns_to_be_unique",
            lambda f: pd.concat([f, f[:1].assign(y=1)]),
        ),
        (
            "unreadable_values",
            "table_row_count_to_equal",
            lambda f: f.assign(y=f.y.astype(str).mask(f.index == 9, "abc")),
        ),
        ("vanished_series", "column_values_to_not_be_null", lambda f: f[f.unique_id != "s0"]),
        (
            "volume_change",
            "column_sum_to_be_between",
            lambda f: pd.concat([f, f.assign(unique_id="new " + f.unique_id)]),
        ),
    ],
)
def test_a_check_is_the_expectation_that_great_expectations_has_for_it(name, expectation, change):
    settings, dates = Settings(file="f"), pd.date_range("2010", periods=72, freq="MS")
    frame = pd.concat(
        [pd.DataFrame({"unique_id": f"s{n}", "ds": dates, "y": y}) for n, y in enumerate(sales(9))],
        ignore_index=True,
    )
    previous = ingest.read_frame(frame, settings).panel
    for delivery, passes in [(frame, True), (change(frame), False)]:
        results = quality.check(ingest.read_frame(delivery, settings), previous, settings)
        (result,) = (each for each in results if each.name == name)
        assert result.passed is passes
        assert result.expectation["type"] == f"expect_{expectation}"
