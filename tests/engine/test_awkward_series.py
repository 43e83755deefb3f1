import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.engine.support import COLUMNS, frame_of, seasonal_series

import truecast

NOISE = np.random.default_rng(0).normal(size=48)
AWKWARD = {
    "zeros": np.zeros(48),
    "constant": np.full(48, 7_123_456_789.0),
    "one point": [500.5],
    "four points": [410.5, 380, 450, 430],
    "under a season": 200 + 10 * NOISE[:9],
    "leading blanks": [*[np.nan] * 30, *(200 + 10 * NOISE[:18])],
    "single sale": [*[0] * 40, 3, *[0] * 7],
    "steep growth": 10 * 1.3 ** np.arange(48),
    "viral": np.where(np.arange(48) == 45, 5e6, 1000 + 50 * NOISE),
    "viral now": np.where(np.arange(48) == 47, 5e6, 1000 + 50 * NOISE),
    "tiny": 1e-9 * (5 + NOISE / 5),
    "negative": -50 + 5 * NOISE,
    "stopped": [*(200 + 10 * NOISE[:30]), *[np.nan] * 18],
    "decline": np.linspace(470, 3, 48) + NOISE,
}
# The bounds of a plausible median, and of every quantile.
PLAUSIBLE = {
    "zeros": (0, 0, 0),
    "constant": (7_123_456_789, 7_123_456_789, 7_123_456_789),
    "one point": (400, 600, 2500),
    "four points": (300, 550, 1500),
    "under a season": (160, 240, 500),
    "leading blanks": (160, 240, 400),
    "single sale": (0, 0, 4),
    "steep growth": (1e6, 1e8, 1e9),
    "viral": (800, 1300, 1e4),
    "viral now": (800, 1e4, 5e7),
    "tiny": (4e-9, 6e-9, 1e-8),
    "negative": (-60, -40, 0),
    "stopped": (160, 240, 400),
    "decline": (0, 20, 200),
}
ORDINARY = {f"plain {number}": y for number, y in enumerate(seasonal_series(60, 48))}


def check(name, rows):
    quantiles, (low, high, most) = rows[COLUMNS].to_numpy(), PLAUSIBLE[name]
    assert len(rows) == 12
    assert np.isfinite(quantiles).all()
    assert (np.diff(quantiles) >= 0).all()
    assert rows.q50.between(low, high).all(), rows.q50.tolist()
    assert quantiles.max() <= most
    assert rows["mean"].between(quantiles.min(), max(quantiles.max(), 0.2)).all()
    assert name == "negative" or quantiles.min() >= 0
    assert name in ("zeros", "constant", "single sale", "decline") or (rows.q10 < rows.q90).all()


@pytest.fixture(scope="module")
def in_a_panel():
    return truecast.forecast(frame_of(AWKWARD | ORDINARY), horizon=12).set_index("unique_id")


@pytest.mark.parametrize("name", AWKWARD)
def test_in_a_panel(name, in_a_panel):
    check(name, in_a_panel.loc[name])


@pytest.mark.parametrize("name", AWKWARD)
def test_alone(name):
    check(name, truecast.forecast(frame_of({name: AWKWARD[name]}), horizon=12, freq="MS"))


def test_a_stopped_series_is_forecast_from_its_own_end(in_a_panel):
    assert str(in_a_panel.loc["stopped"].ds.min().date()) == "2017-07-01"


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.lists(st.sampled_from([0, 0, 1, 2.5, -3, 1e-7, 40, 1e12]), min_size=1, max_size=30),
        min_size=1,
        max_size=3,
    )
)
def test_any_values_give_finite_ordered_quantiles(rows):
    frame = frame_of({str(number): y for number, y in enumerate(rows)}, freq="QS")
    forecasts = truecast.forecast(frame, horizon=3, freq="QS", absent="unknown")
    assert len(forecasts) == 3 * len(rows)
    assert np.isfinite(forecasts[["mean", "confidence", *COLUMNS]]).all(axis=None)
    assert (np.diff(forecasts[COLUMNS]) >= 0).all()


def alone(y, freq="MS", **settings):
    return truecast.forecast(frame_of({"a": y}, freq=freq), horizon=12, freq=freq, **settings)


@pytest.mark.parametrize(
    ("turn", "freq"),
    [
        ([200] * 5 + [0] * 2, "D"),
        ([0, 0, 0, 0, 200, 600, 1000, 900, 400, 0, 0, 0], "MS"),
        ([0] * 7 + [100, 300, 500, 500, 300, 100] + [0] * 11, "h"),
    ],
)
def test_zeros_that_follow_the_season_are_forecast_as_such(turn, freq):
    y = np.tile(turn, 10) * np.random.default_rng(0).normal(1, 0.03, 10 * len(turn))
    assert alone(y, freq).q50.to_numpy() == pytest.approx(np.tile(turn, 2)[:12], rel=0.1, abs=10)


def test_zeros_before_a_launch_are_not_its_future():
    assert alone([*[0] * 30, *np.linspace(100, 1500, 15)]).q10[0] > 1200


def test_a_new_level_is_followed_once_it_repeats_and_allowed_for_before():
    assert alone([*(100 + NOISE), 130, 130.5]).q50[0] == pytest.approx(130, abs=6)
    assert alone([9.99] * 34 + [12.99] * 2).q50[0] == pytest.approx(12.99, abs=0.5)
    assert alone([*(100 + NOISE), 130]).q975[0] > 125


def test_one_broken_series_leaves_its_few_neighbours_intervals_alone():
    steady = dict(list(ORDINARY.items())[:5])
    broken = {"shifted": 100 + NOISE + 100 * (np.arange(48) >= 40)}
    before, after = (truecast.forecast(frame_of(s), 12)[:12] for s in (steady, steady | broken))
    assert ((after.q975 - after.q025) < 2 * (before.q975 - before.q025)).all()


@pytest.mark.parametrize("settings", [{"models": ["naive"]}, {"interval_method": "analytic"}])
def test_one_point_is_never_certain(settings):
    rows = alone([500.5], **settings)
    assert (rows.q90 - rows.q10 > 100).all()


@pytest.mark.parametrize("factor", [10, 3, 0.2, 0])
def test_one_odd_last_value_leaves_the_level_and_a_second_moves_it(factor):
    level = 1000 * np.exp(np.random.default_rng(0).normal(0, 0.06, 48).cumsum())
    dates = pd.date_range("2020-01-01", periods=48, freq="MS")

    def forecast(odd):
        y = level * np.where(np.arange(48) < 48 - odd, 1, factor)
        return truecast.forecast(pd.DataFrame({"ds": dates, "y": y}), 6)

    usual, once, twice = map(forecast, range(3))
    assert once.q50.mean() == pytest.approx(usual.q50.mean(), rel=0.1)
    assert (once.q90 - once.q10).mean() > (usual.q90 - usual.q10).mean()
    assert twice.q50.mean() != pytest.approx(usual.q50.mean(), rel=0.3)
