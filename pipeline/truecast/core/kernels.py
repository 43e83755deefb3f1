"""How loops over series are compiled, and the small numerics that they share.

Each array expression or NumPy function in a kernel adds up to a second to the first run, and a loop
or one of these functions adds next to nothing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import config

from truecast.core.compiler import Kernel
from truecast.core.user_cache import writable_cache

# Every fast-math licence but the two that assume NaN and infinity away: NaN marks a gap.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Callable[..., Any]) -> Any:
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    try:
        return Kernel(function, {}, {"nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH})
    except RuntimeError:  # Numba can write neither beside the source nor in the user's cache
        writable_cache()
        raise


@kernel
def copy_into(target: np.ndarray, values: np.ndarray) -> None:
    """Numba takes seconds to compile `target[:] = values`, for the sake of its error message."""
    for t in range(len(values)):
        target[t] = values[t]


@kernel
def extremes(y: np.ndarray) -> tuple[float, float]:
    """The lowest and the highest of the values that are not NaN."""
    low, high = np.inf, -np.inf
    for value in y:
        low, high = value if value < low else low, value if value > high else high
    return low, high


@kernel
def largest(y: np.ndarray) -> float:
    """In size, whatever its sign."""
    low, high = extremes(y)
    return max(-low, high)


@kernel
def minus(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`b` may be the longer."""
    rest = np.empty(len(a))
    for t in range(len(a)):
        rest[t] = a[t] - b[t]
    return rest


@kernel
def difference(y: np.ndarray, lag: int) -> np.ndarray:
    """The changes over `lag` periods, or a copy where that is 0."""
    return minus(y[lag:], y) if lag else y.copy()


@kernel
def logs(y: np.ndarray, is_log: bool) -> np.ndarray:
    """The logs, or else a copy."""
    z = np.empty(len(y))
    for t in range(len(y)):
        z[t] = np.log(y[t]) if is_log else y[t]
    return z


@kernel
def detrend(y: np.ndarray, start: float, slope: float) -> None:
    for t in range(len(y)):
        y[t] -= start + slope * t


@kernel
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


@kernel
def fit_line(y: np.ndarray) -> tuple[float, float]:
    """The least-squares line's value at the first point, and its slope."""
    n = len(y)
    middle, mean, moment = (n - 1) / 2, y.mean(), 0.0
    for t in range(n):
        moment += (t - middle) * (y[t] - mean)
    slope = moment / (n * (n * n - 1) / 12) if n > 1 else 0.0
    return mean - slope * middle, slope


@kernel
def factorise(columns: np.ndarray, ridge: float) -> np.ndarray:
    """The Cholesky factor of a regression whose variables are the rows, with the target last.

    Its last row holds the target's projection on each variable, net of those before it, and then
    the norm of the residual. `ridge` is a share of the variables' mean sum of squares.
    """
    k = len(columns)
    factor = np.zeros((k, k))
    penalty = 0.0
    for i in range(k):
        for j in range(i + 1):
            factor[i, j] = dot(columns[i], columns[j])
        penalty += ridge * factor[i, i] / (k - 1) * (i < k - 1)
    for i in range(k):
        size = factor[i, i]
        for j in range(i + 1):
            rest = factor[i, j] + penalty * (j == i < k - 1)
            for p in range(j):
                rest -= factor[i, p] * factor[j, p]
            if j < i:
                factor[i, j] = rest / factor[j, j] if factor[j, j] > 0 else 0.0
            else:  # a variable that the others already span drops out
                factor[i, i] = np.sqrt(rest) if rest > 1e-12 * size else 0.0
    return factor


@kernel
def solve(factor: np.ndarray) -> np.ndarray:
    """The coefficients of the regression that `factorise` took."""
    k = len(factor) - 1
    coefficients = np.zeros(k)
    for i in range(k - 1, -1, -1):
        rest = factor[k, i]
        for j in range(i + 1, k):
            rest -= factor[j, i] * coefficients[j]
        coefficients[i] = rest / factor[i, i] if factor[i, i] > 0 else 0.0
    return coefficients


@kernel
def sort(values: np.ndarray) -> None:
    """In place, for a few values."""
    for i in range(1, len(values)):
        value, j = values[i], i
        while j and values[j - 1] > value:
            values[j] = values[j - 1]
            j -= 1
        values[j] = value


@kernel
def median(values: np.ndarray) -> float:
    """The median of a few values, which it sorts in place."""
    sort(values)
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
