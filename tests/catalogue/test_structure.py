"""Models that take a series apart: into cycles, states, regimes or spells of volatility."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import norm
from tests.catalogue.support import (
    HOURLY,
    QUARTERLY,
    estimates_of,
    history_of,
    noise,
    predict,
    ragged,
)

from truecast.models.statistical.regimes.chain import Chain
from truecast.prepare.kalman import fill_gaps


def test_mstl_parts_the_day_from_the_week():
    t = np.arange(24 * 28 + 6)
    day, week = 4 * np.sin(2 * np.pi * t / 24), 3.0 * (t % 168 >= 120)
    forecast = predict("mstl", history_of([(day + week + 0.2 * noise(len(t)))[:-6]], HOURLY))
    assert np.corrcoef(forecast.components["season:24"][0], day[:-6])[0, 1] > 0.98
    assert np.corrcoef(forecast.components["season:168"][0], week[:-6])[0, 1] > 0.95
    assert forecast.median[0] == pytest.approx((day + week)[-6:], abs=0.5)


@pytest.mark.parametrize(("name", "options"), [("mstl", {}), ("tbats", {"arma_errors": False})])
def test_a_period_comes_from_the_periodogram_where_the_calendar_has_none(name, options):
    y = 20 + 5 * np.sin(2 * np.pi * np.arange(116) / 11)
    forecast = predict(name, history_of([y[:110] + 0.3 * noise(110)]), **options)
    assert estimates_of(forecast)["period:1"] == 11
    assert forecast.median[0] == pytest.approx(y[110:], abs=0.6)


def test_the_structural_model_recovers_its_parts_across_gaps():
    level, season = np.cumsum(noise(406, 7)), np.resize([3.0, -1, -4, 2], 406)
    x = 5 * noise(406, 2)
    y = (level + season + 0.4 * x + noise(406))[:400]
    y[100:115] = y[200:300:3] = np.nan
    forecast = predict("structural", history_of([y], QUARTERLY, known={"x": [x]}))
    found, parts = estimates_of(forecast), forecast.components
    assert [found["variance:noise"], found["variance:level"]] == pytest.approx([1, 1], rel=0.3)
    assert abs(found["coef:x"] - 0.4) < 3 * found["std_error:x"] < 0.06
    assert parts["season:4"][0] == pytest.approx(season[:400], abs=0.5)
    assert np.std(parts["level"][0] - level[:400]) < 0.9
    assert np.isnan(forecast.residuals[0][np.isnan(y)]).all()


def test_the_smoother_fills_gaps_and_nothing_else():
    t = np.arange(120)
    truth = 50 + 0.2 * t + 10 * np.sin(2 * np.pi * t / 12)
    y = truth + 0.3 * noise(120)
    y[40:52] = y[70:100:4] = np.nan
    filled = fill_gaps(ragged([y, [1, np.nan, 3], [0, np.nan, 0, 0], [4]]), 12)
    assert filled[0][np.isnan(y)] == pytest.approx(truth[np.isnan(y)], abs=1.5)
    assert (filled[0] == y)[~np.isnan(y)].all()
    assert filled.values[120:].tolist() == [1, 2, 3, 0, 0, 0, 0, 4]


def regimes_of(length, stays):
    regimes = [0]
    for draw in np.random.default_rng(1).random(length - 1):
        regimes.append(regimes[-1] if draw < stays[regimes[-1]] else 1 - regimes[-1])
    return np.array(regimes)


def test_the_hidden_markov_model_recovers_its_states():
    regimes = regimes_of(800, [0.95, 0.85])
    y = np.array([-2, 6])[regimes] + np.array([1, 2])[regimes] * noise(800)
    forecast = predict("hmm", history_of([y], horizon=60))
    found = estimates_of(forecast)
    names = ["coef:intercept@1", "coef:intercept@2", "sd@1", "sd@2"]
    assert [found[name] for name in names] == pytest.approx([-2, 6, 1, 2], abs=0.25)
    assert [found["move_to_1@1"], found["move_to_2@2"]] == pytest.approx([0.95, 0.85], abs=0.05)
    assert np.mean(forecast.components["regime"][0][1:] == regimes[1:] + 1) > 0.98
    assert np.abs(forecast.components["probability:2"][0] - regimes)[1:].mean() < 0.03
    assert forecast.mean[0, -1] == pytest.approx(y.mean(), abs=0.5)


def test_the_switching_autoregression_recovers_each_regime_s_dynamics():
    regimes, y = regimes_of(800, [0.97, 0.97]), noise(800)
    for t in range(1, 800):
        y[t] += [0, 6][regimes[t]] + [0.7, -0.3][regimes[t]] * y[t - 1]
    found = estimates_of(predict("markov_ar", history_of([y])))
    assert [found["coef:y[t-1]@1"], found["coef:y[t-1]@2"]] == pytest.approx([0.7, -0.3], abs=0.1)
    assert found["coef:intercept@2"] == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize("seed", range(5))
def test_the_viterbi_path_is_the_likeliest_of_all(seed):
    random, sds = np.random.default_rng(seed), np.array([0.5, 1, 2])
    moves, first = random.dirichlet(np.ones(3), 3), random.dirichlet(np.ones(3), 1)
    surprises = random.normal(size=(6, 3))
    fits = norm.pdf(surprises, scale=sds)

    def chance(path):
        return first[0, path[0]] * (moves[path[:-1], path[1:]] * fits[range(1, 6), path[1:]]).prod()

    chain = Chain(np.zeros(3), np.zeros((3, 0)), sds, moves, first, 0)
    assert tuple(chain.likeliest_path(surprises)) == max(product(range(3), repeat=6), key=chance)


def test_changepoints_are_found_and_not_invented():
    stepped = np.repeat([0, 5, -2], [70, 80, 50]) + noise(200)
    forecast = predict("changepoint", history_of([stepped, noise(200, 1)]))
    shifts = forecast.components["shift"][0]
    assert np.flatnonzero(np.isfinite(shifts)).tolist() == [70, 150]
    assert forecast.estimates["changepoints"].tolist() == [2, 0]
    assert forecast.median[0] == pytest.approx(stepped[150:].mean())


def test_garch_recovers_its_parameters_from_prices():
    shocks, variance = noise(3000), np.full(3001, 4.0)
    for t in range(3000):
        shocks[t] *= np.sqrt(variance[t])
        variance[t + 1] = 0.2 + 0.15 * shocks[t] ** 2 + 0.8 * variance[t]
    forecast = predict("garch", history_of([np.cumsum(shocks)]))
    found = estimates_of(forecast)
    assert [found["coef:alpha[1]"], found["coef:beta[1]"]] == pytest.approx([0.15, 0.8], abs=0.05)
    assert forecast.components["volatility"][0][50:] == pytest.approx(
        variance[50:-1] ** 0.5, rel=0.2
    )
    assert forecast.spread[0, 0] == pytest.approx(variance[-1] ** 0.5, rel=0.12)
