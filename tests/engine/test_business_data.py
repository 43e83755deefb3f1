"""What daily and hourly business series do, each made up with a known truth."""

from datetime import timedelta

import holidays
import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter
from tests.engine.support import COLUMNS

import truecast
from truecast.core.errors import InputError

EVERYTHING = [*COLUMNS, "mean"]


def noisy(y, size=0.03, seed=0):
    return np.asarray(y, float) * np.exp(size * np.random.default_rng(seed).normal(size=len(y)))


def forecast(truth, dates, horizon, noise=0.03, **settings):
    """Of all but the last `horizon` dates. It is indexed by date, with the truth as a column."""
    y = np.asarray(truth, float)
    frame = pd.DataFrame({"ds": dates[:-horizon], "y": noisy(y[:-horizon], noise)})
    rows = truecast.forecast(frame, horizon, **settings)
    return rows.assign(truth=y[-horizon:]).set_index("ds")


def yearly(dates):
    return 1000 * (1 + 0.2 * np.sin(2 * np.pi * dates.dayofyear / 365.25))


def test_one_daily_series_keeps_its_year_and_each_holiday():
    dates = pd.date_range("2020-01-01", "2024-12-31")
    names = pd.Series([holidays.US(observed=False).get(day) for day in dates])
    effects = names.map({"Christmas Day": 0, "Independence Day": 1.6, "Thanksgiving Day": 0.5})
    truth = yearly(dates) * np.where(dates.weekday > 4, 0.7, 1) * effects.fillna(1).to_numpy()
    rows = forecast(truth, dates, 365, holidays="US")
    assert (rows.loc["2024-12-25", EVERYTHING] == 0).all()
    for day in ("2024-07-04", "2024-11-28"):
        assert rows.q50[day] == pytest.approx(rows.truth[day], rel=0.2)
    assert (rows.q50 / rows.truth - 1).abs().mean() < 0.025


def test_a_year_and_a_bit_shows_the_year():
    dates = pd.date_range("2022-06-01", "2024-01-10")
    is_break = (dates.month == 12) & (dates.day > 22)
    rows = forecast(np.where(is_break, 400, 1000), dates, 28)
    assert rows.q50["2023-12-25":"2023-12-29"].max() < 750
    assert rows.q50["2024-01-05":].min() > 900


@pytest.mark.parametrize(("freq", "years"), [("MS", 9), ("W", 5), ("D", 5)])
def test_a_moving_holiday_is_followed(freq, years):
    daily = pd.Series(100.0, pd.date_range(f"{2024 - years}-01-01", "2024-06-30"))
    for year in range(2024 - years, 2025):
        daily[easter(year) - timedelta(days=10) : easter(year)] *= 1.8
    truth = daily.resample(freq).mean()
    rows = forecast(truth, truth.index, len(truth["2024":]), 0.02, holidays="DE")
    lift = (rows.q50 - 100)[rows.truth > 100].sum() / (rows.truth - 100).sum()
    assert 0.6 < lift < 1.2  # Easter was nine days earlier than the year before


def test_promotions_are_learned_across_series():
    random, dates = np.random.default_rng(0), pd.date_range("2023-01-01", periods=214)
    frame = pd.DataFrame({"unique_id": np.repeat(range(45), 214), "ds": np.tile(dates, 45)})
    frame["price"] = np.where(random.random(len(frame)) < 0.1, random.uniform(5, 9, len(frame)), 10)
    # Only a deep cut sells more, which no straight line says.
    truth = 500 * (1 + frame.unique_id % 5) * np.where(frame.price < 7, 2, 1)
    frame["y"] = np.where(frame.ds > dates[-15], np.nan, noisy(truth, 0.05))
    rows = truecast.forecast(frame, 14, known="price")
    rows = frame.assign(truth=truth, unique_id=frame.unique_id.astype(str)).merge(rows)
    assert (rows.q50 / rows.truth - 1)[rows.price < 10].abs().median() < 0.07


def test_the_daily_shape_keeps_to_the_local_clock():
    dates = pd.date_range("2023-02-01", "2023-03-28 23:00", freq="h", tz="America/New_York")[:-380]
    truth = np.where((dates.hour >= 9) & (dates.hour < 17), 300, 100)
    rows = forecast(truth, dates, 72, 0.01, timezone="America/New_York")
    assert rows.index[0].utcoffset() != rows.index[-1].utcoffset()
    assert rows.q50.to_numpy() == pytest.approx(rows.truth.to_numpy(), rel=0.05)


DAYS, HOURS = pd.date_range("2024-01-01", periods=200), pd.date_range("2024", periods=900, freq="h")
MONTHS = pd.date_range("2018-01-01", periods=72, freq="MS")
CLOSURES = {
    "a weekday": (DAYS, DAYS.weekday == 0),
    "a weekday, of late": (DAYS, (DAYS.weekday == 6) & (DAYS > "2024-04-20")),
    "the night": (HOURS, (HOURS.hour < 7) | (HOURS.hour > 19)),
    "the winter": (MONTHS, MONTHS.month.isin([11, 12, 1])),
}


@pytest.mark.parametrize("name", CLOSURES)
def test_closed_periods_are_zero_and_leave_the_open_ones_alone(name):
    dates, is_closed = CLOSURES[name]
    rows = forecast(500.0 * ~is_closed, dates, 24 if dates is HOURS else 12, 0.05)
    closed, opened = rows[rows.truth == 0], rows[rows.truth > 0]
    assert len(closed)
    assert (closed[EVERYTHING] == 0).all(axis=None)
    assert opened.q50.to_numpy() == pytest.approx(500, rel=0.06)
    assert 50 < (opened.q90 - opened.q10).mean() < 100  # it should be 64


def test_a_covariate_can_close_a_period_even_under_a_floor():
    is_open = np.random.default_rng(0).random(len(DAYS)) > 0.2
    y = np.where(DAYS[-15] < DAYS, np.nan, noisy(500 * is_open))
    frame = pd.DataFrame({"ds": DAYS, "y": y, "open": 1 * is_open})
    rows = truecast.forecast(frame, 14, known="open", floor=490)
    assert (rows[EVERYTHING][~is_open[-14:]] == 0).all(axis=None)
    assert rows.q025[is_open[-14:]].tolist() == [490] * is_open[-14:].sum()


def test_chance_zeros_close_nothing():
    counts = np.random.default_rng(0).poisson(0.7, (20, len(DAYS)))
    frame = pd.DataFrame(counts.T, DAYS.rename("ds")).melt(ignore_index=False, value_name="y")
    rows = truecast.forecast(frame.rename(columns={"variable": "unique_id"}).reset_index(), 14)
    assert (rows["mean"] > 0.3).all()


def test_a_discontinued_item_stays_near_zero():
    rows = forecast(yearly(MONTHS) * (MONTHS < "2022-05-01"), MONTHS, 12)
    assert (rows.q70 == 0).all()
    assert rows["mean"].max() < 200


@pytest.mark.parametrize(("freq", "horizon"), [("MS", 6), ("W", 16), ("D", 112)])
@pytest.mark.parametrize("years", [2.7, 5])
def test_a_shock_does_not_return_next_year(freq, horizon, years):
    end = pd.Timestamp("2021-07-01")
    dates = pd.date_range(end - timedelta(days=365 * years + 180), end, freq=freq)
    truth = yearly(dates) * np.where((dates > "2020-03-20") & (dates < "2020-06-10"), 0.3, 1)
    rows = forecast(truth, dates, horizon, 0.02)["2021-04":"2021-05"]
    assert (rows.q50 / rows.truth).mean() == pytest.approx(1, abs=0.08)


def test_a_share_stays_under_its_whole_and_a_price_near_100_does_not():
    months = np.arange(72)
    shares = 100 / (1 + np.exp(5 - months / 7 + np.random.default_rng(0).normal(0, 0.1, 72)))
    assert forecast(shares, MONTHS, 12, 0)[EVERYTHING].max(axis=None) == 100
    assert forecast(40 + months, MONTHS, 12, 0.002).q50.iloc[-1] > 107


def test_a_counter_never_falls():
    readings = np.random.default_rng(0).exponential(10, len(DAYS)).cumsum()
    rows = forecast(readings, DAYS, 28, 0)
    assert rows.q025.min() >= readings[-29]
    assert (rows[COLUMNS].diff()[1:] >= 0).all(axis=None)


def test_a_floor_and_a_cap_hold():
    rows = forecast(yearly(MONTHS), MONTHS, 12, floor=900, cap=1100)[EVERYTHING]
    assert [rows.min(axis=None), rows.max(axis=None)] == [900, 1100]
    with pytest.raises(InputError, match="The floor, 5, must be below the cap, 2"):
        forecast(yearly(MONTHS), MONTHS, 12, floor=5, cap=2)


def test_a_series_with_blank_last_days_is_forecast_as_far_as_the_others():
    weekly = np.where(DAYS.weekday > 4, 200, 500)
    blanks = {"whole": 0, "also whole": 0, "and this": 0, "late": 10, "stopped": 90}
    frame = pd.concat(
        pd.DataFrame({"unique_id": name, "ds": DAYS, "y": noisy(weekly, seed=seed)})[: 200 - count]
        for seed, (name, count) in enumerate(blanks.items())
    )
    rows = truecast.forecast(frame, 7, absent="unknown").set_index("unique_id")
    late = rows.loc["late"]
    assert late.ds.tolist() == pd.date_range(DAYS[-10], rows.ds["whole"].max()).tolist()
    assert late.step.tolist() == list(range(1, 18))
    assert late.q50.to_numpy() == pytest.approx(np.where(late.ds.dt.weekday > 4, 200, 500), 0.08)
    assert rows.ds["stopped"].max() == DAYS[200 - 90 + 6]


def test_a_month_with_more_working_days_sells_more():
    days = pd.Series(100.0, pd.bdate_range("2016-01-01", "2024-12-31"))
    truth = days.resample("MS").sum()
    rows = forecast(truth, truth.index, 12, 0.005)
    repeated = np.abs(truth[-24:-12].to_numpy() - rows.truth).mean()
    assert np.abs(rows.q50 - rows.truth).mean() < 0.25 * repeated


def test_a_price_with_rounding_errors_may_rise():
    """As one worked out from revenue and units has."""
    random, dates = np.random.default_rng(0), pd.date_range("2022-01-01", periods=514)
    errors = 1e-15 * random.integers(-30, 30, 514)
    price = np.r_[np.full(100, 7.0), np.full(400, 8.0), np.full(14, 8.1)] + errors
    y = np.r_[noisy(np.full(500, 100), 0.2), np.full(14, np.nan)]
    rows = truecast.forecast(pd.DataFrame({"ds": dates, "y": y, "price": price}), 14, known="price")
    assert rows["mean"].between(85, 115).all()


def test_a_holiday_that_is_unlike_the_others_is_not_taken_for_an_outlier():
    dates = pd.date_range("2020-01-01", "2023-06-24")
    is_holiday = dates.isin(pd.DatetimeIndex([*holidays.US(years=range(2020, 2024))]))
    truth = np.where(dates.strftime("%m-%d") == "07-04", 1400, np.where(is_holiday, 700, 1000))
    rows = truecast.forecast(
        pd.DataFrame({"ds": dates, "y": noisy(truth, 0.04)}), 14, holidays="US"
    )
    assert rows.set_index("ds").q50["2023-07-04"] == pytest.approx(1400, rel=0.15)
