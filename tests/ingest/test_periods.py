"""Fiscal periods, numbered weeks and steps, and dates that do not belong."""

import json
from dataclasses import asdict
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from tests.ingest.support import finding, reading_from, series_in, values_in

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError

# As the National Retail Federation publishes them. 2012, 2017 and 2023 have 53 weeks.
_FIRST_DAYS = """
    2012-01-29 2013-02-03 2014-02-02 2015-02-01 2016-01-31 2017-01-29 2018-02-04
    2019-02-03 2020-02-02 2021-01-31 2022-01-30 2023-01-29 2024-02-04 2025-02-02
"""
RETAIL_YEARS = pd.DatetimeIndex(_FIRST_DAYS.split())
PLAIN_YEARS = pd.date_range("2012-01-02", periods=14, freq="364D")


def starts_of(years, weeks):
    firsts = np.cumsum([0, *weeks[:-1]]) * np.timedelta64(7, "D")
    return pd.DatetimeIndex(np.add.outer(years.values, firsts).ravel())


@pytest.mark.parametrize("by_end", [False, True])
@pytest.mark.parametrize(
    ("years", "weeks"),
    [
        (PLAIN_YEARS - timedelta(days=1), (4, 4, 5) * 4),
        (RETAIL_YEARS, (4, 5, 4) * 4),
        (RETAIL_YEARS, (4,) * 13),
        (RETAIL_YEARS, (13,) * 4),
    ],
)
def test_fiscal_periods_keep_their_dates_and_go_on_as_they_should(years, weeks, by_end):
    starts = starts_of(years, weeks)
    dates = starts[1:] - timedelta(days=1) if by_end else starts[:-1]
    seen = 10 * len(weeks)
    panel = reading_from({"ds": dates[2:seen], "y": 1.0}).sound_panel()
    calendar, periods = panel.calendar, panel.starts[0] - 2 + np.arange(len(dates))
    assert list(calendar.dates(periods)) == list(dates)
    assert list(calendar.beginnings(periods)) == list(starts[:-1])
    days = pd.date_range(starts[0], starts[-1], inclusive="left")
    assert (calendar.periods(days) == periods[starts.searchsorted(days, "right") - 1]).all()
    assert calendar.season == len(weeks)
    assert Calendar.of(json.loads(json.dumps(asdict(calendar)))) == calendar


def test_a_fiscal_calendar_is_the_same_in_every_delivery():
    dates = starts_of(PLAIN_YEARS, (5, 4, 4) * 4)
    assert len({reading_from({"ds": dates[n:], "y": 1.0}).panel.calendar for n in range(13)}) == 1


def test_weeks_start_on_sunday_where_iso_lacks_their_numbers():
    weeks = [(year, week) for year in (2014, 2015) for week in range(1, 54 - year % 2)]
    table = pd.DataFrame(weeks, columns=["year", "week"]).assign(cases=7)
    assert series_in(reading_from(table)) == {"cases": ("2013-12-29", [7] * 105)}
    assert series_in(reading_from(table[table.week < 53]))["cases"][0] == "2013-12-30"


def test_weeks_from_strftime_add_up_across_new_year():
    days = [date(2022, 12, 4) + timedelta(n) for n in range(7 * 110)]
    weeks = pd.Series([f"{day:%Y-W%U}" for day in days]).value_counts(sort=False)
    reading = reading_from({"week": weeks.index, "y": weeks.values}, combine="sum")
    assert series_in(reading) == {"y": ("2022-12-04", [7] * 110)}


@pytest.mark.parametrize(
    ("name", "steps"),
    [("ds", range(1, 49)), ("t", range(3000)), ("Week", range(5, 500, 5)), ("ds", range(1, 50000))],
)
def test_a_column_named_as_time_may_count_steps(name, steps):
    panel = reading_from({name: steps, "y": 1.0}).sound_panel()
    assert list(panel.calendar.labels(panel.periods)) == list(steps)
    assert panel.calendar.name(panel.ends[0] + 1) == str(steps[-1] + steps.step)


def test_steps_and_weeks_may_be_written_as_floats_and_have_a_total(reading_of):
    steps = reading_of("id,ds,y\na,1.0,5\na,2.0,6\na,3.0,7\nTotal,6.0,18\n")
    assert (steps.summary["span"], values_in(steps)) == ("1 to 3", {"a": [5, 6, 7]})
    weeks = reading_of("year,week,y\n2024.0,1.0,5\n2024.0,2.0,6\n2024.0,3.0,7\n")
    assert series_in(weeks) == {"y": ("2024-01-01", [5, 6, 7])}


def test_steps_are_not_made_of_other_numbers():
    with pytest.raises(InputError, match="No dates were found"):
        reading_from({"month": np.repeat([1, 2, 3], 5), "day": [1, 2, 3, 4, 5] * 3, "y": 1.5})
    with pytest.raises(InputError, match="need dates"):
        reading_from({"ds": range(1, 9), "y": 1.5}, holidays=["US"])


@pytest.mark.parametrize("month", ["%Y %b", "%YM%m", "%Y-%m-%d"])
def test_years_and_quarters_among_months_are_left_out(month):
    dates = [*map(str, range(2015, 2022)), *(f"{y} Q{q}" for y in (2020, 2021) for q in "1234")]
    months = pd.date_range("2020", periods=24, freq="MS").strftime(month)
    reading = reading_from({"date": [*dates, *months], "y": [99] * 15 + [1] * 24})
    assert series_in(reading) == {"y": ("2020-01-01", [1] * 24)}
    assert finding(reading, "skipped_rows").count == 15


def test_two_spellings_of_one_frequency_are_both_read():
    dates = ["2020 Q1", "2020 Q2", "2020-07-01", "2020-10-01", "2021-01-01"]
    assert values_in(reading_from({"date": dates, "y": 1})) == {"y": [1] * 5}


HOURS = pd.date_range("2023-01-01", periods=240, freq="h", unit="us")


@pytest.mark.parametrize("year", [2203, 2032, 2024, 2022, 2013, 1923])
def test_a_day_with_a_mistyped_year_is_left_out(year):
    dates = HOURS.where(HOURS.day != 4, HOURS + pd.DateOffset(years=year - 2023))
    reading = reading_from({"id": ["a"] * 240 + ["b"] * 240, "ds": [*dates, *HOURS], "y": 2.5})
    gap = [2.5] * 72 + [None] * 24 + [2.5] * 144
    assert series_in(reading) == {"a": ("2023-01-01", gap), "b": ("2023-01-01", [2.5] * 240)}
    assert finding(reading, "stray_dates").count == 24


def test_two_halves_that_lie_centuries_apart_are_refused():
    dates = HOURS.where(HOURS.day < 6, HOURS + pd.DateOffset(years=180))
    with pytest.raises(InputError, match="120 rows dated far outside 2023"):
        reading_from({"ds": dates, "y": 2.5}).sound_panel()


def test_seasons_and_series_of_another_age_are_not_mistyped():
    days = pd.date_range("2021-12-01", "2023-12-09")
    assert not reading_from({"ds": days[days.month == 12], "y": 2.5}).findings
    days = pd.date_range("2020-01-01", "2024-02-01")
    assert not reading_from({"ds": days[days.year != 2023], "y": 2.5}).findings
    old = HOURS[:48] - pd.DateOffset(years=20)
    reading = reading_from({"id": ["a"] * 240 + ["b"] * 48, "ds": [*HOURS, *old], "y": 2.5})
    assert [len(y) for y in values_in(reading).values()] == [240, 48]
