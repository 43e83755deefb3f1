import numpy as np
import pandas as pd
import pytest
from tests.catalogue.support import history_of, predict

from truecast.tables import LEVELS


def smoothed(values):
    return pd.Series(values).ewm(alpha=0.1, adjust=False).mean().iloc[-1]


def test_the_rates_follow_their_formulas():
    y = np.array([0, 3, 0, 0, 5, 0, 2, 0, 0, 0, 4, 0, 0])
    size, interval = smoothed([3, 5, 2, 4]), smoothed([2, 3, 2, 4])
    rates = {
        "croston": size / interval,
        "sba": 0.95 * size / interval,
        "tsb": size * smoothed(y > 0),
    }
    assert {name: predict(name, history_of([y])).mean[0, 0] for name in rates} == pytest.approx(
        rates
    )


@pytest.mark.parametrize("name", ["croston", "sba", "tsb", "adida", "imapa"])
def test_the_quantiles_are_those_of_the_demand(name):
    random = np.random.default_rng(0)
    demand = (random.random((40, 1100)) < 0.35) * random.gamma(4, 2.5, (40, 1100))
    forecast = predict(name, history_of(demand[:, :100]))
    assert forecast.mean.mean() == pytest.approx(3.5, rel=0.12)
    below = (demand[:, 100:, None] <= forecast.quantiles[:, :1]).mean(axis=(0, 1))
    assert below == pytest.approx(np.maximum(LEVELS, 0.65), abs=0.05)
