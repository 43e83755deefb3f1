from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter
from tests.engine.support import frame_of, history_of, seasonal_series

import truecast
from truecast.core.calendar import Calendar
from truecast.models.calendar.base import Targets
from truecast.models.calendar.covariance import Covariance
from truecast.models.calendar.features import Covariates, Table
from truecast.models.calendar.gaussian_process import _Series
from truecast.models.calendar.scale import Arcsinh
from truecast.models.catalogue import CALENDAR
from truecast.prepare.dates import Dates
from truecast.prepare.shocks import without_shocks

DAILY = Calendar("day")


def weekly_pattern(length, seed=0):
    random = np.random.default_rng(seed)
    levels = random.normal(0, 0.01, length).cumsum() + random.normal(0, 0.04, length)
    return 500 * np.exp(levels + 0.3 * (np.arange(length) % 7 > 4))


def days_of(*texts):
    return np.array(texts, "M8[D]").astype(int).tolist()


def test_the_calendar_agrees_with_pandas():
    index = pd.date_range("2023-11-01", "2024-06-30")
    holidays = {"May Day": days_of("2023-05-01", "2024-05-01"), "Ascension": days_of("2024-05-09")}
    dates = Dates(DAILY, int(DAILY.periods(index)[0]), len(index), holidays)
    assert (dates.weekday == index.weekday).all()
    assert (dates.day_of_month + 1 == index.day).all()
    assert (dates.day_of_year + 1 == [day.replace(year=2024).dayofyear for day in index]).all()
    assert index[dates.is_holiday].strftime("%d %b").tolist() == ["01 May", "09 May"]
    assert index[dates.is_bridge].strftime("%d %b").tolist() == ["10 May"]
    like = pd.Series(dates.like_day(1).astype("M8[D]"), index)
    assert like["2024-03-31"].date() == easter(2023)
    assert str(like["2024-06-15"].date()) == "2023-06-15"


def test_a_month_gets_its_share_of_a_moving_holiday():
    easters = {"Easter": days_of(*(str(easter(year)) for year in range(2020, 2026)))}
    monthly = Calendar("month")
    first = int(monthly.periods(pd.DatetimeIndex(["2023-03-01"]))[0])
    before, after, *_ = Dates(monthly, first, 2, easters).holiday_shares()
    assert before == pytest.approx([6 / 14, 8 / 14])  # it was on 9 April
    assert after == pytest.approx([0, 1])


def test_the_process_forecasts_from_any_origin_as_the_textbook_formula_does():
    history = history_of([500 + 10 * np.sin(np.arange(60) * 0.9)], DAILY, 5)
    series = _Series.of(history, Arcsinh.of(history), 0, ())
    covariance: Covariance = series.covariance
    lower = covariance.matrix(covariance.priors, 65)
    full = lower + np.tril(lower, -1).T
    for origin in (30, 59):
        seen, goal = slice(origin + 1), origin + 4
        weights = np.linalg.solve(full[seen, seen] + np.diag(series.noise[seen]), series.z[seen])
        found = series.forecast(
            covariance.priors, np.array([origin]), np.array([4]), np.zeros(1)
        ).item()
        expected = series.centre + series.unit * full[goal, seen] @ weights
        assert found == pytest.approx(expected, abs=0.1 * series.unit)


def test_a_row_of_the_table_reads_no_value_after_its_origin():
    history = history_of([weekly_pattern(900)], DAILY, 400)
    targets = Targets(np.zeros(400, int), np.full(400, 480), np.arange(1, 401))
    values, covariates = Arcsinh.of(history).values, Covariates.of(history)
    scrambled = values.with_values(np.append(values.values[:481], values.values[:480:-1] + 1))
    one, other = (Table.of(history, each, targets, covariates) for each in (values, scrambled))
    np.testing.assert_allclose(one.features, other.features, atol=1e-5)
    assert (one.actuals != other.actuals).all()


@pytest.mark.parametrize("name", CALENDAR)
def test_each_can_be_published_alone_and_is_on_the_leaderboard(name):
    y = weekly_pattern(414)
    frame = frame_of({"a": y[:400]}, freq="D")
    rows = truecast.forecast(frame, 14, models=[name])
    assert np.abs(rows.q50 / y[400:] - 1).mean() < 0.07
    backtests = truecast.Forecaster(14, compare=[name]).fit(frame).cross_validate(1)
    assert backtests.groupby("model").size().to_dict() == {"ensemble": 14, name: 14}


@pytest.mark.parametrize("name", CALENDAR)
def test_on_quarterly_data_each_falls_back_and_says_why(name):
    with pytest.warns(UserWarning, match="periods a year"):
        truecast.forecast(frame_of({"a": seasonal_series(1, 60)[0]}, freq="QS"), 3, models=[name])


def test_young_and_constant_series_are_left_to_the_other_members():
    series = {"old": weekly_pattern(300), "young": weekly_pattern(5), "flat": np.full(300, 8.5)}
    medians = truecast.forecast(frame_of(series, freq="D"), 7).groupby("unique_id").q50
    assert medians.get_group("flat").tolist() == [8.5] * 7
    assert medians.get_group("young").between(400, 650).all()


def shocks_in(y, **known):
    history = history_of([y])
    panel = replace(history.panel, known={k: history.y.with_values(x) for k, x in known.items()})
    return np.flatnonzero(without_shocks(history.y, panel).values != y).tolist()


def test_a_shock_is_found_in_whichever_year_it_was():
    y = seasonal_series(1, 60, noise=0.02)[0]
    for first in (5, 30, 50):
        assert shocks_in(y * np.where(np.isin(range(60), range(first, first + 3)), 0.3, 1)) == [
            *range(first, first + 3)
        ]


def test_a_season_a_new_level_and_a_campaign_are_not_shocks():
    y, months = seasonal_series(1, 60, noise=0.02)[0], np.arange(60)
    assert not shocks_in(y * np.where(months % 12 > 9, 3, 1))
    assert not shocks_in(y * np.where(months > 40, 0.3, 1))
    campaign = 1.0 * ((months >= 30) & (months < 33))
    assert not shocks_in(y * (1 + 2 * campaign), campaign=campaign)
    assert not any(shocks_in(each) for each in seasonal_series(200, 60))
