"""Axes hold their values, and marks land where the labels say."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truecast.charts import axes, series
from truecast.charts.chart import GRID
from truecast.core.calendar import Calendar
from truecast.report.wording import Period


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-(2.0**60), 2.0**60, width=32), min_size=1, max_size=4))
def test_an_axis_holds_its_values_under_a_few_distinct_labels(values):
    axis = axes.numbers(values)
    assert all(-1e-6 <= place <= 1 + 1e-6 for place in axis.place(values))
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7


@pytest.mark.parametrize(
    ("frequency", "count", "labels"),
    [
        ("h", 48, ["Mon 00:00", "Mon 12:00", "Tue 00:00", "Tue 12:00"]),
        ("B", 100, ["Jan 2024", "Feb 2024", "Mar 2024", "Apr 2024", "May 2024"]),
        ("MS", 3, ["Jan 2024", "Feb 2024", "Mar 2024"]),
        ("MS", 48, ["2024", "2025", "2026", "2027"]),
        ("YS", 20, ["2025", "2030", "2035", "2040"]),
        ("D", 1, ["1 Jan 2024"]),
    ],
)
def test_dates_are_labelled_to_suit_the_calendar(frequency, count, labels):
    dates = pd.date_range("2024-01-01", periods=count, freq=frequency, unit="us")
    assert list(axes.dates(dates.values).ticks.values()) == labels


@pytest.mark.parametrize(
    ("calendar", "noun"),
    [
        (Calendar("minute", 15), "period"),
        (Calendar("minute", 60), "hour"),
        (Calendar("business_day"), "day"),
        (Calendar("day", 7), "week"),
        (Calendar("month", 3), "quarter"),
        (Calendar("month", 12), "year"),
    ],
)
def test_periods_are_named_from_how_a_calendar_spells_itself(calendar, noun):
    assert Period.of(str(calendar)).noun == noun


def test_a_backtest_is_drawn_over_the_dates_it_forecast():
    dates = np.arange("2024-01-01", "2024-01-06", dtype="datetime64[D]").astype("datetime64[us]")
    history = dict(date=dates, value=np.array([0, 10, 20, 30, 40]), is_filled=np.arange(5) == 3)
    spread = dict(q025=10, q10=15, q50=20, q90=25, q975=30)
    forecast = {name: np.array([low, low + 10]) for name, low in spread.items()}
    # The second step is a gap, so it has no row.
    chart = series.backtest("", history, forecast | {"step": np.array([1, 3])}, cutoff=1)

    def points(style):
        path = ElementTree.fromstring(chart.__html__()).find(f".//path[@class='{style}']")
        pairs = re.findall(r"(\d+),(\d+)", path.get("d"))
        return [(4 * int(x) / GRID, 40 * (1 - int(y) / GRID)) for x, y in pairs]

    assert (chart.y.ticks[0], chart.y.ticks[40]) == ("0", "40")
    assert points("line ours") == [(1, 10), (2, 20), (4, 30)]
    assert points("area outer") == [(1, 10), (2, 10), (4, 20), (4, 40), (2, 30), (1, 10)]
    assert points("dots filled") == [(3, 30)]
