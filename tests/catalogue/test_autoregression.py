import numpy as np
import pytest
from scipy.special import binom
from statsmodels.tsa.ar_model import AutoReg
from tests.catalogue.support import arma, estimates_of, history_of, noise, predict


def test_the_recursion_matches_statsmodels():
    y = 3 + arma(400, [0.5, 0.3])
    reference = AutoReg(y, 2).fit()
    forecast = predict("ar", history_of([y]), lags=2, differences=0, log=False)
    found = estimates_of(forecast)
    names = ["coef:intercept", "coef:y[t-1]", "coef:y[t-2]"]
    assert [found[name] for name in names] == pytest.approx(reference.params)
    outlook = reference.get_prediction(400, 405)
    assert forecast.median[0] == pytest.approx(outlook.predicted_mean)
    assert forecast.spread[0] == pytest.approx(outlook.se_mean, rel=0.1)


def test_validation_finds_the_number_of_lags():
    history = history_of([arma(500, [0.4, 0, -0.4], seed=seed) for seed in range(10)])
    assert np.mean(predict("ar", history).estimates["lags"] == 3) >= 0.8


def test_a_random_walk_is_differenced_and_keeps_its_drift():
    y = np.cumsum(0.5 + noise(300))
    forecast = predict("ar", history_of([y]), log=False)
    assert forecast.median[0] == pytest.approx(y[-1] + np.diff(y).mean() * np.arange(1, 7))
    assert forecast.spread[0] == pytest.approx(np.sqrt(np.arange(1, 7)), rel=0.15)


def test_the_direct_strategy_has_a_regression_for_each_step():
    y = arma(300, [0.5], [0.8])
    forecast = predict("ar_direct", history_of([y]), lags=1, differences=0)
    expected = [np.polyval(np.polyfit(y[:-step], y[step:], 1), y[-1]) for step in range(1, 7)]
    assert forecast.median[0] == pytest.approx(expected)


def test_a_polynomial_recovers_the_logistic_map():
    y = [0.3]
    while len(y) < 206:
        y.append(3.9 * y[-1] * (1 - y[-1]))
    forecast = predict("ar_polynomial", history_of([y[:200]]), log=False, differences=0)
    found = estimates_of(forecast)
    assert [found["coef:y[t-1]"], found["coef:y[t-1]*y[t-1]"]] == pytest.approx([3.9, -3.9])
    assert forecast.median[0] == pytest.approx(y[200:], abs=0.01)


def test_lags_that_repeat_each_other_lower_the_rank():
    y = np.sin(np.arange(106.0))
    forecast = predict("ar", history_of([y[:100]]), lags=5, differences=0)
    assert estimates_of(forecast)["rank"] == 3
    assert forecast.median[0] == pytest.approx(y[100:], abs=0.05)


@pytest.mark.parametrize("name", ["ar", "ar_polynomial"])
def test_an_unstable_recurrence_is_caught(name):
    y = 1.2 ** np.arange(40) + noise(40)
    forecast = predict(name, history_of([y], horizon=50), lags=1, differences=0, log=False)
    assert estimates_of(forecast)["was_unstable"]
    assert forecast.quantiles.max() < 5 * y.max()  # left alone, it grows 9,000-fold


@pytest.mark.parametrize("order", [0.3, 0.7])
def test_fractional_differencing_finds_long_memory(order):
    k = np.arange(1200)
    weights = binom(k + order - 1, k)
    rows = [np.convolve(noise(1200, seed), weights)[:1200] for seed in range(4)]
    forecast = predict("arfima", history_of(rows))
    assert forecast.estimates["differences"].mean() == pytest.approx(order, abs=0.06)
    expected = np.sqrt(np.cumsum(weights[:6] ** 2))
    assert forecast.spread.mean(axis=0) == pytest.approx(expected, rel=0.12)
