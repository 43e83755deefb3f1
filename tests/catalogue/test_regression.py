import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from patsy import dmatrix
from tests.catalogue.support import DAILY, MONTHLY, arma, estimates_of, history_of, noise, predict

from truecast.models.regressors.periods import hidden_periods

N, H = 200, 6
T = np.arange(N + H)


def test_distributed_lags_and_their_multipliers():
    x = noise(N + H, 1)
    y = 50 + 3 * x + 2 * np.roll(x, 1) - np.roll(x, 2) + 0.1 * noise(N + H)
    forecast = predict("regression", history_of([y[:N]], known={"price": [x]}), lags=2)
    found = estimates_of(forecast)
    truth = {
        "coef:price": 3,
        "coef:price[t-1]": 2,
        "coef:price[t-2]": -1,
        "interim_multiplier:price[t-1]": 5,
        "total_multiplier:price": 4,
    }
    assert {name: found[name] for name in truth} == pytest.approx(truth, abs=0.04)
    assert forecast.median[0] == pytest.approx(y[N:], abs=0.4)


def test_intervals_are_those_of_least_squares():
    y = 5 + 0.3 * T[:N] - 0.002 * T[:N] ** 2 + noise(N)
    x = np.vander(T, 3)
    expected = sm.OLS(y, x[:N]).fit().get_prediction(x[N:]).conf_int(obs=True, alpha=0.05)
    forecast = predict("regression", history_of([y]), trend="quadratic", log=False)
    assert forecast.quantiles[0][:, [0, -1]] == pytest.approx(expected)


def test_knots_are_detected():
    line = 0.5 * T - np.maximum(T - 60, 0) + 0.8 * np.maximum(T - 140, 0)
    forecast = predict("regression", history_of([line[:N] + noise(N)]))
    assert np.flatnonzero(forecast.components["knot"][0] == 1) == pytest.approx([60, 140], abs=2)
    assert forecast.median[0] == pytest.approx(line[N:], abs=0.7)


def test_slow_swings_are_not_taken_for_knots():
    history = history_of([0.1 * T[:N] + arma(N, [0.7], seed=seed) for seed in range(20)])
    assert np.nansum(predict("regression", history).components["knot"].values) <= 1


def test_a_spline_through_given_knots_is_a_natural_cubic_one():
    y = np.sin(T[:N] / 30) + 0.1 * noise(N)
    knots = ["1975-01-01", "1980-01-01", "2050-01-01"]  # the last is after the cutoff
    options = dict(trend="spline", knots=knots, periods=[])
    forecast = predict("regression", history_of([y], MONTHLY), **options)
    basis = np.asarray(dmatrix("cr(t, knots=[60, 120]) - 1", {"t": T[:N]}))
    assert forecast.components["trend"][0] == pytest.approx(sm.OLS(y, basis).fit().fittedvalues)
    assert np.diff(forecast.median[0], 2) == pytest.approx(0, abs=1e-9)


def test_fourier_terms_take_a_cycle_that_the_calendar_lacks():
    y = 3 * np.sin(2 * np.pi * T / 7) + 2 * np.cos(2 * np.pi * T / 17.5)
    forecast = predict("regression", history_of([y[:N] + 0.2 * noise(N)], DAILY))
    assert forecast.median[0] == pytest.approx(y[N:], abs=0.4)


def test_a_past_covariate_is_only_used_a_horizon_later():
    x = noise(N + H, 1)
    y = 2 * np.roll(x, H) + x
    forecast = predict("regression", history_of([y[:N]], past={"visits": [x[:N]]}))
    used = pd.Series(estimates_of(forecast)).filter(like="coef:visits")
    assert used.to_dict() == pytest.approx({f"coef:visits[t-{H}]": 2}, abs=0.2)


@pytest.mark.parametrize("name", ["regression", "sarima", "dynamic_regression", "structural"])
def test_covariates_that_say_nothing_new_about_a_series_are_left_out(name):
    x = noise(54, 1)
    known = {"x": [x], "twin": [2 * x + 1], "unseen": [(T[:54] > 50) * 1.0]}
    y = 20 + 3 * x + 0.1 * noise(54)
    forecast = predict(name, history_of([y[:48]], MONTHLY, known=known), log=False)
    assert not {"coef:twin", "coef:unseen"} & set(forecast.estimates)
    assert forecast.median[0] == pytest.approx(y[48:], abs=0.6)


@pytest.mark.parametrize("periods", [[11.0], [29.5, 6.3]])
def test_the_periodogram_finds_cycles_but_not_their_overtones(periods):
    t = np.arange(400)
    waves = sum(np.sin(2 * np.pi * t / p) + 0.7 * np.sin(4 * np.pi * t / p) for p in periods)
    found = hidden_periods(2 * waves + 0.02 * t + arma(400, [0.5]))
    assert found == pytest.approx(periods, rel=0.01)


def test_the_periodogram_seldom_sees_a_cycle_in_noise():
    cases = [(n, memory) for n in (40, 150, 600) for memory in (0, 0.6, 1)] * 20
    alarms = [bool(hidden_periods(arma(n, [ar], seed=k))) for k, (n, ar) in enumerate(cases)]
    assert np.mean(alarms) < 0.03


def test_a_season_may_grow():
    y = 500 + (20 + T) * np.sin(2 * np.pi * T / 12)
    forecast = predict("regression", history_of([y[:N] + noise(N)], MONTHLY), log=False)
    assert forecast.median[0] == pytest.approx(y[N:], abs=8)


def test_a_wandering_series_is_forecast_from_where_it_is():
    walks = np.array([noise(N + H, seed).cumsum() for seed in range(30)])
    errors = predict("regression", history_of(list(walks[:, :N]))).median - walks[:, N:]
    assert np.abs(errors).mean() < 1.25 * np.abs(walks[:, N:] - walks[:, [N - 1]]).mean()
