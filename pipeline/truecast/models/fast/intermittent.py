"""Zero-heavy demand: the chance of a sale, and the size of one, each smoothed on its own."""

import numpy as np

from truecast.core.kernels import kernel, sort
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
        sales, is_sale, count = np.empty(len(y)), np.empty(len(y)), 0
        for t in range(len(y)):
            sales[count], is_sale[t] = y[t], y[t] != 0
            count += y[t] != 0
        if not count:
            continue
        chance = _smoothed(is_sale)
        means[row] = chance * _smoothed(sales[:count])
        sizes, returns = sales[max(count - SIZES_KEPT, 0) : count], 0
        sort(sizes)
        for size in sizes:
            returns += size < 0
        below = chance * (returns / len(sizes))  # the probability below zero
        for k, level in enumerate(LEVELS):
            if not below < level <= below + 1 - chance:
                rank = (level if level <= below else level - 1 + chance) / chance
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
