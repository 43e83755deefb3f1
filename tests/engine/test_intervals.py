from dataclasses import replace

import numpy as np
import pytest
from mapie.regression import SplitConformalRegressor
from scipy.stats import norm
from sklearn.dummy import DummyRegressor
from tests.engine.support import END, coverage, forecasts_at, history_of, panel_of, seasonal_series

from truecast.core.distribution import confidence
from truecast.intervals import Uncalibrated, fit_method
from truecast.intervals.base import COVERAGES
from truecast.intervals.conformal import conformal_quantiles
from truecast.intervals.model_based import bootstrap
from truecast.models.registry import create
from truecast.tables import LEVELS

METHODS = ["aci", "analytic", "bootstrap", "cqr", "enbpi"]


def uncalibrated(errors, origins=0, tiers="tier_1"):
    """Standard normal forecasts of one step, with these errors."""
    count = len(errors)
    return Uncalibrated(
        series=np.arange(count, dtype=np.uint64) << np.uint64(20),
        origins=np.broadcast_to(origins, count),
        steps=np.ones(count, int),
        tiers=np.broadcast_to(tiers, count),
        is_sparse=np.zeros(count, bool),
        recent_levels=np.zeros(count),
        features=np.zeros((count, 1)),
        quantiles=np.tile(norm.ppf(LEVELS), (count, 1)),
        actuals=errors,
    )


def sd_of(method, tier="tier_1"):
    return method.quantiles(uncalibrated(np.zeros(1), tiers=tier), [])[0, -3] / norm.ppf(0.9)


def test_the_finite_sample_rank_matches_mapie():
    errors, nothing = np.random.default_rng(0).normal(size=47), np.zeros((47, 1))
    zero = DummyRegressor(strategy="constant", constant=0).fit(nothing, errors)
    mapie = SplitConformalRegressor(zero, COVERAGES.round(2)).conformalize(nothing, errors)
    ours = conformal_quantiles(np.sort(np.abs(errors))[:, None].repeat(6, axis=1), COVERAGES)
    assert ours == pytest.approx(mapie.predict_interval(nothing[:1])[1][0, 1])


def test_each_tier_is_calibrated_alone_unless_its_pool_is_thin():
    tiers = np.repeat(["wide", "narrow", "thin"], [4000, 4000, 3])
    errors = np.repeat([3, 1, 0.1], [4000, 4000, 3]) * np.random.default_rng(0).normal(size=8003)
    method = fit_method("conformal", uncalibrated(errors, tiers=tiers))
    assert [sd_of(method, "wide"), sd_of(method, "narrow")] == pytest.approx([3, 1], rel=0.05)
    assert 1 < sd_of(method, "thin") < 3


def test_peaks_and_troughs_are_calibrated_apart():
    medians, sds = np.repeat([50, 100, 300], 3000), np.repeat([0.5, 1, 3], 3000)
    rows = uncalibrated(np.random.default_rng(0).normal(medians, sds))
    rows = replace(rows, quantiles=rows.quantiles + medians[:, None], recent_levels=0 * sds + 100)
    highs = fit_method("conformal", rows).quantiles(rows, [])[:, -3]
    assert highs - medians == pytest.approx(sds * norm.ppf(0.9), rel=0.06)


def test_coverage_does_not_jump_with_the_number_of_series():
    errors = 2 * np.random.default_rng(0).normal(size=(300, 41))
    few, more = (
        np.mean(
            [
                2
                * norm.cdf(
                    sd_of(fit_method("conformal", uncalibrated(e[:count]))) * norm.ppf(0.9) / 2
                )
                - 1
                for e in errors
            ]
        )
        for count in (40, 41)
    )
    assert more == pytest.approx(few, abs=0.005)
    assert more == pytest.approx(0.8, abs=0.04)


def test_one_bad_stretch_of_time_counts_as_one_error():
    origins = np.repeat(np.arange(8), 500)
    errors = np.random.default_rng(0).normal(size=4000) * np.where(origins == 3, 20, 1)
    together = sd_of(fit_method("conformal", uncalibrated(errors, origins)))
    scattered = np.random.default_rng(0).permutation(errors)
    assert 1 < together < sd_of(fit_method("conformal", uncalibrated(scattered, origins))) - 0.1


def test_live_misses_widen_adaptive_intervals():
    random = np.random.default_rng(0)
    past = uncalibrated(random.normal(size=4000), np.repeat(np.arange(10), 400))
    live = uncalibrated(2 * random.normal(size=800), np.repeat([8, 9], 400))
    assert sd_of(fit_method("aci", past)) == pytest.approx(1, abs=0.1)
    assert sd_of(fit_method("aci", past, live)) > 1.4


@pytest.fixture(scope="module")
def every_method():
    return forecasts_at(
        panel_of(seasonal_series(300, 72)), END - 6, horizon=6, compare_intervals=METHODS
    )


@pytest.mark.parametrize("method", ["conformal", *METHODS])
def test_each_method_covers_around_the_same_median(method, every_method):
    forecasts, actuals = every_method
    slack = 0.1 if method in ("analytic", "bootstrap") else 0.05
    assert coverage(forecasts[method].quantiles, actuals) == pytest.approx(0.8, abs=slack)
    assert (forecasts[method].quantiles[..., 6] == forecasts["conformal"].quantiles[..., 6]).all()


def test_aci_regains_coverage_after_the_noise_triples():
    noise = np.where(np.arange(80) < 68, 0.03, 0.09)
    panel = panel_of(seasonal_series(400, 80, noise=noise))
    forecasts, actuals = forecasts_at(
        panel, END - 3, horizon=3, models=["ets"], compare_intervals=["aci"]
    )
    assert coverage(forecasts["aci"].quantiles, actuals) == pytest.approx(0.8, abs=0.05)
    assert coverage(forecasts["conformal"].quantiles, actuals) < 0.7


def test_the_bootstrap_follows_the_recursion_and_the_residuals_skew():
    steps = np.random.default_rng(0).exponential(size=1000) - 1
    forecast = create("naive", {}).predict(history_of([steps.cumsum()], horizon=25))
    offsets = bootstrap(forecast)[0] - forecast.centre[0, :, None]
    assert offsets[0, [2, -3]] == pytest.approx(-np.log([0.9, 0.1]) - 1, abs=0.25)
    assert offsets[-1, -3] - offsets[-1, 2] == pytest.approx(2 * norm.ppf(0.9) * 5, rel=0.12)
    doubled = bootstrap(replace(forecast, gain=2.0))[0] - forecast.centre[0, :, None]
    assert doubled == pytest.approx(2 * offsets)


def test_confidence_is_the_chance_of_landing_within_tolerance():
    sds = np.array([5, 15, 40.0])
    quantiles = np.vstack([100 + sds[:, None] * norm.ppf(LEVELS), np.full(13, 7)])
    expected = [*(2 * norm.cdf(20 / sds) - 1), 1]
    assert confidence(quantiles, np.zeros(4, bool), 0.2) == pytest.approx(expected, abs=0.015)
