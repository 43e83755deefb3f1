"""A fit that fails is told, and is no other series' concern."""

from dataclasses import replace

import numpy as np
import pytest
from tests.engine.support import ROUNDING, frame_of, history_of, seasonal_series

import truecast
from truecast.ensemble.base_models import BaseModels
from truecast.intervals.model_based import bootstrap
from truecast.models import registry
from truecast.models.base import Model


class Frail(Model):
    def __init__(self, model):
        self.model = model

    def predict(self, history):
        forecast = self.model.predict(history)
        is_first = np.arange(len(history))[:, None] == 0
        return replace(forecast, centre=np.where(is_first, np.nan, forecast.centre))


@pytest.mark.parametrize("name", ["ets", "ridge_ar", "seasonal_naive"])
def test_a_failure_gets_theta_and_leaves_its_neighbours_as_they_were(name):
    history, model = history_of(seasonal_series(5, 48, noise=0.2)), registry.create(name, {})
    sound, theta = model.predict(history), registry.create("theta", {}).predict(history)
    repaired = BaseModels({name: Frail(model)}, {}).predict(name, history)

    assert list(repaired.failures) == [0]
    for read in [
        bootstrap,
        *(lambda f, n=n: getattr(f, n) for n in ("quantiles", "mean", "spread")),
    ]:
        np.testing.assert_allclose(read(repaired)[1:], read(sound)[1:], rtol=ROUNDING)
        np.testing.assert_allclose(read(repaired)[0], read(theta)[0])


def test_python_warns():
    long, short = seasonal_series(2, 80)
    with pytest.warns(UserWarning, match="markov_ar could not fit 1 of 2 series, so theta.*'b'"):
        truecast.forecast(frame_of({"a": long, "b": short[:6]}), 3, models="markov_ar")
