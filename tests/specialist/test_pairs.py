import numpy as np
import pytest
from pytest import approx
from statsmodels.tsa.api import VAR
from tests.specialist.support import (
    DAILY,
    YEARLY,
    estimates,
    history_of,
    learned,
    paired,
    panel_of,
    run,
)

from truecast.models.catalogue import PAIRED

N = 1500


def pair_of(centre, span, calendar=YEARLY):
    return paired(panel_of([centre - span / 2, centre + span / 2], calendar))


def evolve(step, sds=(1.0, 0.5), n=N):
    """Centres and ranges, each `step` of the two before it plus noise."""
    spans = [np.array([0.0, 8.0])] * 2
    for noise in np.random.default_rng(0).normal(0, sds, (n, 2)):
        spans.append(step(spans[-1], spans[-2]) + noise)
    return np.array(spans[2:])


def test_the_var_matches_statsmodels():
    spans = evolve(lambda last, _: np.array([[0.7, 0.2], [-0.1, 0.5]]) @ last + [-1.6, 4])
    forecast = run("range_var", pair_of(*spans.T), 5, order=2)
    reference, found = VAR(spans).fit(2), estimates(forecast)
    assert found["centre_on_range_1"] == approx(reference.coefs[0, 0, 1])
    assert found["range_on_centre_2"] == approx(reference.coefs[1, 1, 0])
    centre, span = reference.forecast(spans[-2:], 5).T
    assert forecast.mean == approx(np.array([centre - span / 2, centre + span / 2]), abs=0.1)
    sd = np.sqrt(reference.mse(5) @ [1, 0.5] @ [1, 0.5])
    assert forecast.spread[1] == approx(sd, rel=0.1)


def test_the_interval_model_recovers_its_order_and_shared_slopes():
    spans = evolve(lambda last, before: 0.5 * last + 0.3 * before + [0, 1.6])
    expected = {"slope_1": 0.5, "slope_2": 0.3, "range_correction": 0, "is_log": 0}
    assert estimates(run("interval_ar", pair_of(*spans.T))) == approx(expected, abs=0.06)


def test_the_threshold_model_recovers_both_regimes():
    def step(last, before):
        slope = 0.1 if last[0] - before[0] > 0.5 else 0.8
        return slope * last + [0, 8 * (1 - slope)]

    found = estimates(run("threshold_interval_ar", pair_of(*evolve(step).T)))
    assert found["threshold"] == approx(0.5, abs=0.15)
    assert [found["below:slope_1"], found["above:slope_1"]] == approx([0.8, 0.1], abs=0.1)


def test_carr_recovers_how_ranges_cluster():
    rng, mean, ranges = np.random.default_rng(1), 2.0, []
    for shock in rng.gamma(6, 1 / 6, N):
        ranges.append(mean * shock)
        mean = 0.2 + 0.2 * ranges[-1] + 0.7 * mean
    forecast = run("carr", pair_of(rng.normal(size=N), np.array(ranges)))
    found = estimates(forecast)
    assert [found["omega"], found["alpha"], found["beta"]] == approx([0.2, 0.2, 0.7], abs=0.08)
    assert forecast.mean[1, 0] - forecast.mean[0, 0] == approx(mean, rel=0.08)


def test_error_correction_recovers_a_long_run_relation():
    rng, gap = np.random.default_rng(2), [0.0]
    for noise in rng.normal(size=N - 1):
        gap.append(0.7 * gap[-1] + noise)
    lower = rng.normal(size=N).cumsum()
    higher = 200 + 2 * lower + gap
    higher[-1] += 10
    forecast = run("error_correction", paired(panel_of([higher, lower], YEARLY)), 20)
    found = estimates(forecast)
    assert found == estimates(forecast, 1)
    assert found["engle_granger_pvalue"] < 0.001
    assert found["slope"] == approx(2, abs=0.02)
    assert found["higher_adjustment"] - 2 * found["lower_adjustment"] == approx(-0.3, abs=0.05)
    assert forecast.mean[0, -1] == approx(200 + 2 * forecast.mean[1, -1], abs=0.5)


def test_unrelated_walks_are_not_cointegrated_and_not_a_range():
    walks = np.random.default_rng(3).normal(size=(2, 400)).cumsum(axis=1)
    panel = paired(panel_of(walks - walks.mean(axis=1, keepdims=True), YEARLY))
    assert estimates(run("error_correction", panel))["engle_granger_pvalue"] > 0.05
    history = history_of(panel, 2)
    assert "not a low and a high" in learned("carr", history).predict(history).failures[0]


def test_a_yearly_cycle_carries_on():
    wave = 10 * np.sin(2 * np.pi * np.arange(900) / 365.25)
    noise = np.random.default_rng(4).normal(size=(2, 800))
    forecast = run("interval_ar", pair_of(wave[:800] + noise[0], 6 + noise[1], DAILY), 100)
    assert forecast.median[1] == approx(wave[800:] + 3, abs=0.6)


@pytest.mark.parametrize("name", [name for name in PAIRED if name != "error_correction"])
@pytest.mark.parametrize("span", ["narrow", "fixed"])
def test_low_never_exceeds_high(name, span):
    rng = np.random.default_rng(5)
    centre = 1e9 + rng.normal(size=60).cumsum()
    centre[[10, 31]] = np.nan
    spans = rng.exponential(0.05, 60) if span == "narrow" else np.full(60, 2.0)
    forecast = run(name, pair_of(centre, spans), 8)
    low, high = forecast.quantiles
    assert (low <= high).all()
    assert forecast.median[0, 0] == approx(centre[-1], abs=4)
