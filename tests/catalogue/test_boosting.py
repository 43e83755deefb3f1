import numpy as np
import pytest
from tests.catalogue.support import QUARTERLY, history_of, predict

from truecast.models import registry
from truecast.models.regressors.tabular import Examples
from truecast.tables import LEVELS

COUNT, N, H = 120, 40, 4
RANDOM = np.random.default_rng(0)
KIND = RANDOM.choice(["gains", "loses"], COUNT).astype(object)
SIZE = 10 ** RANDOM.uniform(0, 6, (COUNT, 1))
PROMOTION = (RANDOM.random((COUNT, N + H)) < 0.2) * 1.0
EFFECT = np.where(KIND == "gains", 5, -5)[:, None] * PROMOTION
TRUTH = SIZE * (20 + EFFECT + np.resize([2, 0, -2, 0], N + H))
Y = TRUTH + SIZE * RANDOM.normal(size=TRUTH.shape)
HISTORY = history_of(Y[:, :N], QUARTERLY, H, {"kind": KIND}, known={"promotion": PROMOTION})


@pytest.fixture(scope="module")
def learned():
    return registry.create("lightgbm", {"examples": 6000}).learn(HISTORY)


def test_it_learns_a_season_and_covariates_across_series_of_any_size(learned):
    forecast = learned.predict(HISTORY)
    errors = np.abs(forecast.median - TRUTH[:, N:]) / SIZE
    assert errors.mean() < 0.8
    assert errors[PROMOTION[:, N:] == 1].mean() < 1.3  # of an effect of 5
    below = (Y[:, N:, None] <= forecast.quantiles).mean(axis=(0, 1))
    assert below == pytest.approx(LEVELS, abs=0.08)


def test_a_series_forecast_does_not_depend_on_its_neighbours(learned):
    alone = learned.predict(HISTORY.take(np.array([7])))
    assert (alone.quantiles[0] == learned.predict(HISTORY).quantiles[7]).all()


def test_one_long_series_is_enough():
    y = np.resize([1.0, 5, 2, 9], 204)
    forecast = predict("lightgbm", history_of([y[:200]], QUARTERLY, H))
    assert forecast.median[0] == pytest.approx(y[200:], abs=0.3)


def test_features_see_nothing_after_their_origin():
    def features(y):
        history = history_of([y], QUARTERLY, 9, past={"visits": [y**2]})
        return Examples(history, np.full(9, 20), np.arange(1, 10)).features({})

    assert features(Y[0]).equals(features(np.where(np.arange(N + H) > 20, -99, Y[0])))
