"""Bidirectional ridge gap filling.

The seasonal pattern is taken out first and put back last, so that smoothing cannot wipe it out.
"""

import numpy as np

from truecast.kernels import factorise, kernel, solve
from truecast.panel import Ragged
from truecast.prepare.seasonality import repeated, seasonal_pattern

SIGMA = 2.0
LAGS = 2
RIDGE = 1.0
SHORTEST_SIDE = 6
LONGEST_SIDE = 36
_BELL = np.exp(-0.5 * (np.arange(3 * SIGMA + 1) / SIGMA) ** 2)


def fill_gaps(y: Ragged, season: int) -> Ragged:
    values = y.values.copy()
    _fill_each(values, y.offsets, season)
    return y.with_values(values)


@kernel
def _fill_each(values: np.ndarray, offsets: np.ndarray, season: int) -> None:
    for row in range(len(offsets) - 1):
        y = values[offsets[row] : offsets[row + 1]]
        if np.isnan(y.sum()):
            _fill(y, season)


@kernel
def _fill(y: np.ndarray, season: int) -> None:
    gaps = _find_gaps(y)
    low, high = np.nanmin(y), np.nanmax(y)
    is_log = low > 0
    given = np.log(y) if is_log else y.copy()
    seasonal = np.zeros(len(y))
    for _ in range(2):  # a better pattern draws better lines across the gaps, and the reverse
        draft = _interpolate(given - seasonal, gaps) + seasonal
        seasonal = repeated(seasonal_pattern(draft, season, given)[0], len(y))
    adjusted = _interpolate(given - seasonal, gaps)
    for first, stop in gaps:
        bridge = _bridge(adjusted, first, stop)
        for t in range(first, stop):
            value = bridge[t - first] + seasonal[t]
            y[t] = min(max(np.exp(value) if is_log else value, low), high)


@kernel
def _find_gaps(y: np.ndarray) -> list[tuple[int, int]]:
    gaps, first = [], 0
    for t in range(len(y)):
        if not np.isnan(y[t]):
            first = t + 1
        elif t + 1 == len(y) or not np.isnan(y[t + 1]):
            gaps.append((first, t + 1))
    return gaps


@kernel
def _interpolate(y: np.ndarray, gaps: list[tuple[int, int]]) -> np.ndarray:
    for first, stop in gaps:
        left = y[first - 1] if first else y[stop]  # an event can leave a gap at either end
        right = y[stop] if stop < len(y) else left
        for t in range(first, stop):
            y[t] = left + (right - left) * (t - first + 1) / (stop - first + 1)
    return y


@kernel
def _bridge(y: np.ndarray, first: int, stop: int) -> np.ndarray:
    """Forecast across a gap from both sides, and trust each more near its own edge."""
    width = stop - first
    before = y[max(first - LONGEST_SIDE, 0) : first].copy()
    after = y[stop : stop + LONGEST_SIDE][::-1].copy()
    if max(len(before), len(after)) < SHORTEST_SIDE:
        return y[first:stop].copy()
    if len(after) < SHORTEST_SIDE:
        return _extend(before, width)
    bridge = _extend(after, width)[::-1].copy()
    if len(before) >= SHORTEST_SIDE:
        forward = _extend(before, width)
        for t in range(width):
            bridge[t] += (forward[t] - bridge[t]) * (width - t) / (width + 1)
    return bridge


@kernel
def _extend(side: np.ndarray, steps: int) -> np.ndarray:
    """Continue a smoothed side by ridge regression of its changes on their lags."""
    smooth = _smooth(side)
    n = len(smooth) - 1
    changes = np.zeros(n + steps)
    for t in range(n):
        changes[t] = smooth[t + 1] - smooth[t]
    columns = np.empty((LAGS + 1, n - LAGS))
    for lag in range(LAGS + 1):
        for t in range(n - LAGS):
            columns[lag, t] = changes[lag + t]
    weights = solve(factorise(columns, RIDGE))
    path, level = np.empty(steps), smooth[-1]
    for t in range(n, n + steps):
        for lag in range(LAGS):
            changes[t] += weights[lag] * changes[t - LAGS + lag]
        level += changes[t]
        path[t - n] = level
    return path


@kernel
def _smooth(y: np.ndarray) -> np.ndarray:
    """Gaussian smoothing that repeats the end values, so that the edge stays near the gap's."""
    n, smooth = len(y), y * _BELL[0]
    for distance in range(1, len(_BELL)):
        for t in range(n):
            smooth[t] += _BELL[distance] * (y[max(t - distance, 0)] + y[min(t + distance, n - 1)])
    return smooth / (2 * _BELL.sum() - _BELL[0])
