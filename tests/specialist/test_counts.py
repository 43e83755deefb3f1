import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from tests.specialist.support import DAILY, YEARLY, estimates, history_of, learned, panel_of, run

from truecast.models.catalogue import COUNTS
from truecast.tables import LEVELS

UNSEASONAL = YEARLY


def thinned(survival, rate, idle=0.0, n=1500):
    rng, y = np.random.default_rng(1), [0] * len(survival)
    for _ in range(n):
        survivors = sum(rng.binomial(y[-lag], p) for lag, p in enumerate(survival, 1))
        y.append(survivors + rng.poisson(rate) * (rng.random() >= idle))
    return np.array(y[-n:])


def log_linear(dispersion, n=1500):
    rng, y = np.random.default_rng(2), [4]
    offers = (rng.random(n + 3) < 0.3).astype(float)
    for offer in offers[:n]:
        mean = np.exp(0.8 + 0.5 * np.log1p(y[-1]) + 0.6 * offer)
        y.append(rng.poisson(mean * rng.gamma(1 / dispersion, dispersion) if dispersion else mean))
    return np.array(y[1:]), offers


def test_inar_recovers_its_survival_and_arrivals():
    found = estimates(run("inar", panel_of([thinned([0.4, 0.25], 2)], UNSEASONAL)))
    assert [found["survival_1"], found["survival_2"]] == approx([0.4, 0.25], abs=0.06)
    assert found["arrival_rate"] == approx(2, rel=0.25)


def test_inar_forecasts_a_binomial_plus_a_poisson():
    y = thinned([0.6], 3)
    forecast = run("inar", panel_of([y], UNSEASONAL), order=1)
    found, counts = estimates(forecast), np.arange(60)
    survivors = stats.binom.pmf(counts, y[-1], found["survival_1"])
    exact = np.convolve(survivors, stats.poisson.pmf(counts, found["arrival_rate"])).cumsum()
    drawn = forecast.quantiles[0, 0].astype(int)
    assert (exact[drawn] > LEVELS - 0.03).all() and (exact[drawn - 1] < LEVELS + 0.03).all()


@pytest.mark.parametrize("idle", [0.0, 0.6])
def test_zinar_recovers_the_share_of_idle_periods(idle):
    found = estimates(run("zinar", panel_of([thinned([0.3], 4, idle)], UNSEASONAL), order=1))
    assert found["idle_share"] == approx(idle, abs=0.06)
    assert found["arrival_rate"] == approx(4, rel=0.15)


def test_the_poisson_glm_matches_statsmodels():
    y, offers = log_linear(0)
    forecast = run("poisson_ar", panel_of([y], UNSEASONAL, known={"offer": [offers]}))
    recent = np.convolve(y, np.ones(12) / 12, "valid")[:-1]
    design = np.column_stack([np.log1p(y[11:-1]), np.log1p(recent), offers[12 : len(y)]])
    reference = sm.GLM(y[12:], sm.add_constant(design), sm.families.Poisson()).fit()
    assert y[12:] - forecast.residuals.values[12:] == approx(reference.fittedvalues, rel=0.02)
    assert estimates(forecast)["last_count"] == approx(0.5, abs=0.06)


@pytest.mark.parametrize("dispersion", [0, 0.5])
def test_the_negative_binomial_glm_recovers_its_dispersion(dispersion):
    y, offers = log_linear(dispersion)
    forecast = run("negbin_ar", panel_of([y], UNSEASONAL, known={"offer": [offers]}))
    assert estimates(forecast)["dispersion"] == approx(dispersion, abs=0.08)
    mean, quantiles = forecast.mean[0, 0], forecast.quantiles[0, 0]
    size = 1 / max(dispersion, 1e-6)
    assert quantiles[-3] == approx(stats.nbinom.ppf(0.9, size, size / (size + mean)), abs=1)


def test_the_filter_tracks_a_drifting_rate():
    rng = np.random.default_rng(3)
    rates = 20 * np.exp(rng.normal(0, 0.1, 500).cumsum())
    y = rng.poisson(rates)
    forecast = run("count_ekf", panel_of([y], UNSEASONAL))
    assert estimates(forecast)["drift_variance"] == 0.01
    assert estimates(forecast)["dispersion"] < 0.01
    filtered = (y - forecast.residuals.values)[1:]  # what the rate seemed, once `y[:-1]` was seen
    assert np.abs(filtered - rates[:-1]).mean() < 0.85 * np.abs(y - rates).mean()


@pytest.mark.parametrize("name", ["poisson_ar", "count_ekf"])
def test_a_weekly_pattern_carries_on(name):
    week = np.array([20, 20, 20, 20, 30, 60, 5])
    y = np.random.default_rng(4).poisson(np.tile(week, 40))
    assert run(name, panel_of([y], DAILY), 7).mean[0] == approx(week, rel=0.25)


@pytest.mark.parametrize("name", COUNTS)
def test_any_counts_get_whole_and_plausible_quantiles(name):
    rng = np.random.default_rng(5)
    rows = [[3], [0, 2], [0] * 30, [4] * 30, [0] * 29 + [500], [9] + [0] * 40, 2 ** np.arange(20)]
    rows += [rng.poisson(5e9, 30), *(rng.poisson(rng.gamma(0.4, 4, n)) for n in range(3, 60, 7))]
    forecast = run(name, panel_of(rows), 12)
    assert (forecast.quantiles % 1 == 0).all() and (forecast.quantiles >= 0).all()
    assert (forecast.median.max(axis=1) <= [12 * max(row) for row in rows]).all()
    assert forecast.median[3] == approx(4, abs=1)
    assert forecast.median[7] == approx(5e9, rel=0.02)


def test_what_is_not_a_count_is_refused_with_the_reason():
    history = history_of(panel_of([[1, -2, 3], [0.4, 0, 0.7], [1, np.nan, 2, 4]]), 2)
    failures = learned("inar", history).predict(history).failures
    assert failures == dict.fromkeys([0, 1], "ValueError: its values are not counts")
