import numpy as np
import pandas as pd
import pytest
from tests.ingest.support import finding, reading_from, series_in, values_in

from truecast.core.errors import InputError

CALENDARS = [
    *(("2024-01-01 00:05", freq) for freq in ("min", "15min", "h", "6h")),
    *(("2024-01-01", freq) for freq in ("D", "B", "W-MON", "W-FRI", "W-SUN", "2W", "28D")),
    *(("2001-01-01", freq) for freq in ("MS", "ME", "2MS", "QS", "QE", "QS-FEB", "6MS")),
    *(("1970-01-01", freq) for freq in ("YS", "YE", "YS-JUL", "YE-MAR", "5YS")),
    ("2024-01-01 18:30", "D"),
    ("2001-01-15", pd.DateOffset(months=1)),
    ("2024-01-01", pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu")),
    ("2024-01-01", pd.offsets.CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat")),
]


def next_dates(panel, count):
    return panel.calendar.dates(panel.ends[0] + 1 + np.arange(count))


@pytest.mark.parametrize(("start", "freq"), CALENDARS, ids=str)
def test_forecasts_continue_the_calendar_despite_gaps_and_disorder(start, freq):
    dates = pd.date_range(start, periods=50, freq=freq)
    rows = np.random.default_rng(0).permutation(np.delete(np.arange(40), [7, 22]))
    panel = reading_from({"ds": dates[rows], "y": rows + 100}).sound_panel()
    assert list(next_dates(panel, 10)) == list(dates[40:])
    assert np.flatnonzero(np.isnan(panel.y[0])).tolist() == [7, 22]
    periods = np.arange(-30, 30)
    assert list(panel.calendar.periods(panel.calendar.beginnings(periods))) == list(periods)


@pytest.mark.parametrize("freq", ["h", "D", "W", "MS", "ME", "QE", "YS"])
@pytest.mark.parametrize("count", [2, 4])
def test_a_few_rows_show_the_frequency(freq, count):
    dates = pd.date_range("2023-02-01", periods=count + 2, freq=freq)
    assert list(next_dates(reading_from({"ds": dates[:count], "y": 1}).panel, 2)) == list(
        dates[count:]
    )


def test_one_date_needs_a_frequency():
    row = {"ds": ["2024-01-31"], "y": [5]}
    with pytest.raises(InputError, match="--freq"):
        reading_from(row)
    assert next_dates(reading_from(row, freq="monthly").panel, 1) == ["2024-02-29"]
    with pytest.raises(InputError, match="not a frequency"):
        reading_from(row, freq="fortnight-ish")


def test_dates_near_a_calendar_are_moved_onto_it():
    closes = reading_from({"ds": pd.date_range("2023-01-01", periods=12, freq="BME"), "y": 1})
    assert series_in(closes) == {"y": ("2023-01-31", [1] * 12)}
    assert "dates moved" in closes.summary
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-9, 9, 60), "s")
    polls = reading_from(
        {"ds": pd.date_range("2024-01-01", periods=60, freq="5min") + jitter, "y": 1}
    )
    assert series_in(polls) == {"y": ("2024-01-01", [1] * 60)}


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("stated", ["offsets", "flag", "type"])
def test_daylight_saving_neither_loses_nor_doubles_an_hour(stated, newest_first):
    hours = pd.date_range("2024-03-30", "2024-10-28", freq="h", tz="Europe/Berlin")
    written = {"offsets": hours.astype(str), "flag": hours.tz_localize(None), "type": hours}[stated]
    frame = pd.DataFrame({"ds": written, "y": np.arange(len(hours))})[:: -1 if newest_first else 1]
    panel = reading_from(
        frame, timezone="Europe/Berlin" if stated == "flag" else None
    ).sound_panel()
    assert panel.calendar.timezone == "Europe/Berlin"
    assert list(panel.y[0]) == list(range(len(hours)))
    assert (panel.calendar.dates(panel.periods) == hours).all()


def test_local_times_without_their_zone_or_with_a_wrong_one():
    autumn = pd.date_range("2024-10-26", periods=48, freq="h", tz="Europe/Berlin").tz_localize(None)
    reading = reading_from({"ds": autumn, "y": range(48)})
    assert "--timezone" in finding(reading, "conflicting_duplicates").message
    spring = {"ds": pd.date_range("2024-03-31", periods=9, freq="h"), "y": 1}
    reading = reading_from(spring, timezone="Europe/Berlin")
    assert "02:00" in finding(reading, "unreadable_values").message
    with pytest.raises(InputError, match="not a time zone"):
        reading_from(spring, timezone="Berlin")


def test_local_midnights_are_days():
    days = pd.date_range("2024-03-20", periods=20, tz="Europe/London")
    for written, zone in [(days.astype(str), None), (days.tz_convert("UTC"), "Europe/London")]:
        reading = reading_from({"ds": written, "y": 1}, timezone=zone)
        assert series_in(reading) == {"y": ("2024-03-20", [1] * 20)}


@pytest.mark.parametrize("year", ["202", "0202", "2204", "2042"])
def test_a_mistyped_year_is_reported_and_left_out(reading_of, year):
    rows = [f"2024-01-{day:02},{day}" for day in range(1, 21)]
    rows[4] = rows[4].replace("2024", year)
    reading = reading_of("\n".join(["date,y", *rows]))
    assert values_in(reading)["y"] == [None if day == 5 else day for day in range(1, 21)]
    assert f"row 6, date '{year}-01-05'" in finding(reading, "stray_dates").message
