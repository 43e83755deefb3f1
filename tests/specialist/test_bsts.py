import numpy as np
import pytest
from pytest import approx
from statsmodels.tsa.statespace.mlemodel import MLEModel
from tests.specialist.support import (
    awkward_series,
    coverage,
    estimates,
    history_of,
    learned,
    panel_of,
    run,
)

from truecast.core.errors import InputError
from truecast.models.per_series import Series
from truecast.models.regressors.seasonal import waves
from truecast.models.specialist.bsts import structure

pytest.importorskip("numpyro")


def test_the_integrated_likelihood_and_forecast_match_a_full_kalman_filter():
    rng, n, horizon = np.random.default_rng(0), 40, 5
    y, means = rng.normal(size=n).cumsum() - 20, rng.normal(0, 0.2, 12)
    found = structure.Structure.of(Series.at(history_of(panel_of([y]), horizon), 0))
    point = np.ravel_multi_index((3, 2, 2), (6, 3, 4))
    share, slope, sd = (
        structure.LEVEL_SHARES[3],
        structure.SLOPE_VARIANCES[2],
        structure.SEASON_SDS[2],
    )

    scaled = np.append((y - y[-1]) / found.unit, np.full(horizon, np.nan))
    periods, ones = np.arange(-n, horizon), np.ones(n + horizon)
    model = MLEModel(scaled, k_states=14)
    model["design"] = np.column_stack([ones, 0 * ones, periods, waves(periods, 12, 6)]).T[None]
    model["transition"] = np.diag([1, structure.DAMPING, *[1] * 12])
    model["transition", 0, 1] = 1
    model["selection"], model["obs_cov"] = np.eye(14), [[1 - share]]
    model["state_cov"] = np.diag([share, slope, *[0] * 12])
    spreads = [1e7, slope / (1 - structure.DAMPING**2), structure.DRIFT_SD**2, *[sd**2] * 11]
    model.initialize_known(np.append([0, 0], means), np.diag(spreads))
    reference = model.ssm.filter()

    w = np.append(-means, 1)
    deviance = w @ found.misfits[point] @ w + found.log_determinants[point]
    assert -(deviance + (n - 1) * np.log(2 * np.pi)) / 2 == approx(
        reference.llf_obs[1:].sum(), 1e-5
    )
    assert found.centres[point] @ w == approx(reference.forecasts[0, n:], abs=1e-4)
    assert found.variances[point] == approx(reference.forecasts_error_cov[0, 0, n:], 1e-4)


@pytest.fixture(scope="module")
def opposite_seasons():
    """Two groups that peak half a year apart. Every other series has only five months."""
    rng = np.random.default_rng(1)
    sign = np.repeat([1, -1], 20)[:, None]
    level = rng.normal(0, 0.3, (40, 54)).cumsum(axis=1) - 30
    y = level + 6 * sign * np.sin(2 * np.pi * np.arange(54) / 12) + rng.normal(0, 1, (40, 54))
    rows = [row[43 * (place % 2) : 48] for place, row in enumerate(y)]
    return panel_of(rows, static={"side": sign[:, 0].astype(str)}), y[:, 48:]


def test_a_short_series_borrows_the_season_of_its_group(opposite_seasons):
    panel, actuals = opposite_seasons
    by_side, together = run("bsts", panel, 6, group="side"), run("bsts", panel, 6)
    error, error_together = (np.abs(f.median - actuals)[1::2].mean() for f in (by_side, together))
    assert error < 2 < 4 < error_together
    assert coverage(by_side, actuals) == approx(0.8, abs=0.12)
    diagnostics = estimates(by_side)
    assert diagnostics["pooled_series"] == 20 and diagnostics["divergences"] == 0
    assert diagnostics["largest_r_hat"] < 1.1 and diagnostics["smallest_effective_draws"] > 30


def test_a_known_covariate_is_used():
    rng = np.random.default_rng(2)
    offer = (rng.random(72) < 0.3).astype(float)
    y = 4 * offer + rng.normal(0, 0.3, 72)
    forecast = run("bsts", panel_of([y[:60]], known={"offer": [offer]}), 12)
    assert forecast.median[0] == approx(4 * offer[60:], abs=0.5)


def test_awkward_series():
    forecast = run("bsts", panel_of(awkward_series()), group="tier")
    assert forecast.quantiles[2:4] == approx(np.broadcast_to([[[7]], [[0]]], (2, 3, 13)))
    assert forecast.median[4] == approx(4e12, abs=2)


def test_an_unknown_group_is_refused(opposite_seasons):
    with pytest.raises(InputError, match="side, tier, all"):
        learned("bsts", history_of(opposite_seasons[0], 1), group="region")
