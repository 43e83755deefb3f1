"""The distribution that a forecast's quantiles stand for.

Its quantile function is straight between them in the log odds of the level, and the outermost
pieces run on, which gives exponential tails. dbt's macro `quantile_at` reads the same line in SQL.
"""

import numpy as np
from scipy.special import entr, logit, ndtri

from truecast.core.kernels import kernel
from truecast.tables import LEVELS, MEDIAN

NORMAL_QUANTILES = ndtri(LEVELS)
_LOG_ODDS = logit(LEVELS)


def _mean_weights() -> np.ndarray:
    """Each piece's probability, shared between its ends by the mean log odds within it."""
    masses, integrals = np.diff(LEVELS), -np.diff(entr(LEVELS) + entr(1 - LEVELS))
    upper = (integrals - masses * _LOG_ODDS[:-1]) / np.diff(_LOG_ODDS)
    return np.append(masses - upper, 1 - LEVELS[-1]) + np.append(LEVELS[0], upper)


_MEAN_WEIGHTS = _mean_weights()


def mean_of(quantiles: np.ndarray) -> np.ndarray:
    """Winsorised at the outermost quantiles, as the tails would multiply any error in those."""
    median = quantiles[..., MEDIAN]
    return median + (quantiles - median[..., None]) @ _MEAN_WEIGHTS


def spread_of(quantiles: np.ndarray) -> np.ndarray:
    """The standard deviation of the normal distribution with the same 90% interval."""
    return (quantiles[..., -2] - quantiles[..., 1]) / (2 * NORMAL_QUANTILES[-2])


def confidence(quantiles: np.ndarray, is_count: np.ndarray, tolerance: float) -> np.ndarray:
    """By row, the chance that the actual lands within a tolerance of the median."""
    medians = quantiles[:, MEDIAN]
    lows, highs = medians - tolerance * np.abs(medians), medians + tolerance * np.abs(medians)
    # A whole number stands for everything that rounds to it.
    lows = np.where(is_count, np.ceil(lows) - 0.5, np.nextafter(lows, -np.inf))
    highs = np.where(is_count, np.floor(highs) + 0.5, highs)
    return probability_up_to(quantiles, highs) - probability_up_to(quantiles, lows)


@kernel
def probability_up_to(quantiles: np.ndarray, values: np.ndarray) -> np.ndarray:
    chances = np.empty(len(values))
    for row, value in enumerate(values):
        q, k = quantiles[row], 1
        while k < len(q) - 1 and q[k] <= value:
            k += 1
        if q[k] > q[k - 1]:
            slope = (_LOG_ODDS[k] - _LOG_ODDS[k - 1]) / (q[k] - q[k - 1])
            chances[row] = 1 / (1 + np.exp(-_LOG_ODDS[k] - slope * (value - q[k])))
        else:  # a tail with no width
            chances[row] = value >= q[k]
    return chances
