"""The log check, and the way to and from the scale that it chooses."""

import numpy as np

from truecast.core.kernels import extremes, kernel, logs
from truecast.core.panel import Ragged

SHORTEST = 5


def prefers_log(y: Ragged) -> np.ndarray:
    """Whether each series' changes grow with its level.

    It compares the Laplace likelihood of the changes on both scales, Jacobian included.
    """
    return _prefers_log(y.values, y.offsets)


def to_working(values: np.ndarray, is_log: np.ndarray) -> np.ndarray:
    return np.log(values, out=values.astype(float), where=is_log)


def from_working(values: np.ndarray, is_log: np.ndarray) -> np.ndarray:
    """Right for a quantile, since the order is kept; a mean needs its variance as well."""
    if not is_log.any():
        return values
    with np.errstate(over="ignore"):
        return np.exp(values, out=values.copy(), where=is_log)


@kernel
def _prefers_log(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    verdicts = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(verdicts)):
        y = values[offsets[row] : offsets[row + 1]]
        if len(y) >= SHORTEST and extremes(y)[0] > 0:
            z = logs(y, True)
            plain, logged, level = 0.0, 0.0, 0.0
            for t in range(1, len(y)):
                plain += abs(y[t] - y[t - 1])
                logged += abs(z[t] - z[t - 1])
                level += (z[t] + z[t - 1]) / 2
            verdicts[row] = logged * np.exp(level / (len(y) - 1)) < plain
    return verdicts
