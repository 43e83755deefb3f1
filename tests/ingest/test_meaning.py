import numpy as np
import pandas as pd
import pytest
from tests.ingest.support import finding, reading_from, series_in, values_in

from truecast.core.errors import InputError

DAYS = pd.date_range("2023-01-01", periods=200)


def test_identical_rows_count_once_with_a_warning():
    columns = {"ds": DAYS[[0, 1, 1, 2]], "y": [4, 5, 5, 6]}
    for combine in (None, "sum"):
        reading = reading_from(columns, combine=combine)
        assert values_in(reading) == {"y": [4, 5, 6]}
        assert finding(reading, "repeated_rows").count == 1


def test_conflicting_rows_block_until_told_how_to_combine():
    columns = {"ds": DAYS[[0, 1, 1, 2]], "y": [4, 7, 5, 6]}
    with pytest.raises(InputError, match=r"row 3.*value 5, against 7 in row 2.*--combine"):
        reading_from(columns).sound_panel()
    for combine, expected in {"sum": 12, "mean": 6, "last": 5}.items():
        assert values_in(reading_from(columns, combine=combine)) == {"y": [4, expected, 6]}


@pytest.fixture(scope="module")
def log():
    rng = np.random.default_rng(0)
    seconds = rng.integers(0, 100 * 86_400, 3000)  # until 10 April
    return pd.DataFrame(
        {
            "order_id": np.arange(3000),
            "time": pd.Timestamp("2023-01-01") + pd.to_timedelta(seconds, "s"),
            "product": rng.choice(["common", "rare"], 3000, p=[0.99, 0.01]),
            "qty": rng.integers(1, 4, 3000),
        }
    )


@pytest.mark.parametrize("resolution", ["s", "D"])
@pytest.mark.parametrize(("freq", "whole"), [("D", 100), ("MS", 3), ("ME", 3)])
def test_a_log_adds_up_as_pandas_resamples_it_less_its_unfinished_end(log, resolution, freq, whole):
    log = log.assign(time=log.time.dt.floor(resolution))
    panel = reading_from(log, freq=freq, combine="sum").sound_panel()
    totals = log.pivot_table("qty", "time", "product", "sum").resample(freq).sum()[:whole]
    for name, start, y in zip(panel.ids, panel.starts, panel.y, strict=True):
        expected = totals[name][totals[name].cumsum() > 0]
        assert list(y) == list(expected)
        assert panel.calendar.dates(np.array([start]))[0] == expected.index[0]


def test_a_log_needs_a_frequency_and_a_clear_key(log):
    with pytest.raises(InputError, match="--freq D --combine sum"):
        reading_from(log)
    log = log.assign(customer=np.resize(list("abcdefg"), len(log)))
    with pytest.raises(InputError, match=r"'product', 'customer'.*--id"):
        reading_from(log, freq="D", combine="sum")
    everything = reading_from(log, freq="D", combine="sum", id=["none"], value=["qty"])
    assert sum(values_in(everything)["qty"]) == log.qty.sum()


@pytest.mark.parametrize(("freq", "first"), [("W", "2023-01-02"), ("W-SUN", "2023-01-08")])
def test_partial_weeks_of_a_feed_are_left_out(freq, first):
    reading = reading_from({"ds": DAYS[:21], "y": 2.5}, freq=freq, combine="sum")
    assert series_in(reading) == {"y": (first, [17.5, 17.5])}
    assert [found.count for found in reading.findings] == [1, 6]


def test_the_last_of_a_period_is_its_latest():
    reading = reading_from(
        {"ds": DAYS[:59][::-1], "y": range(59, 0, -1)}, freq="MS", combine="last"
    )
    assert values_in(reading) == {"y": [31, 59]}


def test_a_month_still_running_is_not_taken_for_a_collapse():
    months = pd.date_range(end=pd.Timestamp.now().normalize(), periods=12, freq="MS")
    assert values_in(reading_from({"ds": months, "y": [100] * 11 + [20]})) == {"y": [100] * 11}
    assert len(values_in(reading_from({"ds": months, "y": 100}))["y"]) == 12


def thinned(values, keep, name="y"):
    kept = np.random.default_rng(1).random(len(DAYS)) < keep
    kept[[0, -1]] = True
    return {"ds": DAYS[kept], name: values[kept]}, kept


@pytest.mark.parametrize(
    ("name", "draw", "keep", "filler"),
    [
        ("y", lambda rng: rng.poisson(0.7, 200) + 1, 0.4, 0),
        ("revenue", lambda rng: rng.lognormal(3, 1, 200).round(2), 0.4, 0),
        ("y", lambda rng: rng.poisson(1, 200), 0.6, np.nan),
        ("y", lambda rng: rng.normal(20, 1, 200), 0.6, np.nan),
        ("sales", lambda rng: rng.poisson(40, 200), 0.97, np.nan),
    ],
    ids=["small counts", "scattered sales", "zeros written", "sensor", "a few absent"],
)
def test_absent_dates_are_decided_where_that_is_clear(name, draw, keep, filler):
    values = draw(np.random.default_rng(0))
    columns, kept = thinned(values, keep, name)
    reading = reading_from(columns)
    np.testing.assert_array_equal(reading.panel.y[0], np.where(kept, values, filler))
    assert ("zero, as" if filler == 0 else "unknown, as") in reading.summary["gaps"]


def test_absent_dates_need_a_choice_where_it_is_not():
    columns, kept = thinned(np.random.default_rng(0).lognormal(3, 1, 200), 0.6)
    with pytest.raises(InputError, match="--absent zero"):
        reading_from(columns)
    assert (reading_from(columns, absent="zero").panel.y[0] == 0).sum() == (~kept).sum()
    assert np.isnan(reading_from(columns, absent="unknown").panel.y[0]).sum() == (~kept).sum()


def test_quarterly_series_among_monthly_ones_are_not_given_zeros():
    months = pd.date_range("2020", periods=36, freq="MS")
    columns = {"id": ["a"] * 36 + ["b"] * 12, "ds": months.append(months[::3]), "y": 1}
    with pytest.raises(InputError, match="each frequency in a file of its own"):
        reading_from(columns)
