"""Zero-heavy demand: the chance of a sale, and the size of one, each smoothed on its own."""

import numpy as np

from truecast.core.kernels import kernel
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.history import History
from truecast.tables import LEVELS

RATES = np.array([0.03, 0.1, 0.25])  # of smoothing; their forecasts are averaged
SIZES_KEPT = 24


class Intermittent(Model):
    """Teunter, Syntetos and Babai's method, with quantiles from the sizes of the latest sales."""

    def predict(self, history: History) -> Forecast:
        y = history.cleaned
        quantiles, means = _fit_each(y.values, y.offsets)
        shape = history.shape
        return QuantileForecast(
            values=np.broadcast_to(quantiles[:, None], (*shape, len(LEVELS))),
            means=np.broadcast_to(means[:, None], shape),
            alternatives=[np.broadcast_to(means[:, None], shape)],
        )


@kernel
def _fit_each(values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    quantiles, means = np.zeros((len(offsets) - 1, len(LEVELS))), np.zeros(len(offsets) - 1)
    for row in range(len(means)):
        y = values[offsets[row] : offsets[row + 1]]
        sales = y[y != 0]
        if not len(sales):
            continue
        chance = _smoothed((y != 0).astype(np.float64))
        means[row] = chance * _smoothed(sales)
        sizes = np.sort(sales[-SIZES_KEPT:])
        returns = chance * (sizes < 0).mean()  # the probability below zero
        for k, level in enumerate(LEVELS):
            if not returns < level <= returns + 1 - chance:
                rank = (level if level <= returns else level - 1 + chance) / chance
                quantiles[row, k] = sizes[min(int(rank * len(sizes)), len(sizes) - 1)]
    return quantiles, means


@kernel
def _smoothed(y: np.ndarray) -> float:
    """Exponentially weighted means, which need no starting value, averaged over the rates."""
    shift = 0.0
    for rate in RATES:
        total, weight = 0.0, 0.0
        for value in y:
            total, weight = (1 - rate) * total + value - y[-1], (1 - rate) * weight + 1
        shift += total / weight
    return y[-1] + shift / len(RATES)
