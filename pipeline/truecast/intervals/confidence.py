"""The chance that an actual lands within a tolerance of the median, read off the quantiles."""

import numpy as np

from truecast.core.kernels import kernel
from truecast.tables import LEVELS, MEDIAN


def confidence(quantiles: np.ndarray, is_count: np.ndarray, tolerance: float) -> np.ndarray:
    medians = quantiles[..., MEDIAN]
    lows, highs = medians - tolerance * np.abs(medians), medians + tolerance * np.abs(medians)
    # A whole number stands for everything that rounds to it.
    lows = np.where(is_count, np.ceil(lows) - 0.5, np.nextafter(lows, -np.inf))
    highs = np.where(is_count, np.floor(highs) + 0.5, highs)
    rows = quantiles.reshape(-1, len(LEVELS))
    chances = _probability_up_to(rows, highs.ravel()) - _probability_up_to(rows, lows.ravel())
    return chances.reshape(medians.shape)


@kernel
def _probability_up_to(quantiles: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Linear between the quantiles, and with heavy tails past the outer ones."""
    chances = np.empty(len(values))
    for row, value in enumerate(values):
        q, k = quantiles[row], 0
        while k < len(q) and q[k] <= value:
            k += 1
        if k == 0:
            chances[row] = LEVELS[0] * ((q[MEDIAN] - q[0]) / (q[MEDIAN] - value)) ** 3
        elif k == len(q):
            beyond = (q[-1] - q[MEDIAN]) / (value - q[MEDIAN]) if q[-1] > q[MEDIAN] else 0.0
            chances[row] = 1 - LEVELS[0] * beyond**3
        else:
            share = (value - q[k - 1]) / (q[k] - q[k - 1])
            chances[row] = LEVELS[k - 1] + share * (LEVELS[k] - LEVELS[k - 1])
    return chances
