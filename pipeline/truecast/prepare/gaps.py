"""Bidirectional ridge gap filling.

The seasonal pattern is taken out first and put back last, so that smoothing cannot wipe it out.
"""

import numpy as np

from truecast.core.kernels import (
    detrend,
    difference,
    extremes,
    factorise,
    kernel,
    logs,
    minus,
    solve,
)
from truecast.core.panel import Ragged
from truecast.prepare.seasonality import repeated, seasonal_pattern

SIGMA = 2.0
LAGS = 2
RIDGE = 1.0
SLOPE_SPAN = 6
NEARBY_CYCLES = 4
SHORTEST_SIDE = 4
LONGEST_SIDE = 36
_BELL = np.exp(-0.5 * (np.arange(-3 * SIGMA, 3 * SIGMA + 1) / SIGMA) ** 2)
_BELL /= _BELL.sum()


def fill_gaps(y: Ragged, season: int) -> Ragged:
    values = y.values.copy()
    if np.isnan(values).any():  # or a first run would compile this for nothing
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
    low, high = extremes(y)
    is_log = low > 0
    given, seasonal = logs(y, is_log), np.zeros(len(y))
    adjusted = _interpolate(given.copy(), gaps)
    for _ in range(2):  # a better pattern draws better lines across the gaps, and the reverse
        for t in range(len(y)):
            adjusted[t] += seasonal[t]
        seasonal = repeated(seasonal_pattern(adjusted, season, given)[0], len(y))
        adjusted = _interpolate(minus(given, seasonal), gaps)
    for first, stop in gaps:
        # A season changes its shape over the years, so the cycles nearby amend it.
        reach = max(NEARBY_CYCLES * season, LONGEST_SIDE if season == 1 else 0)
        start = max(first - reach, 0)
        nearby, given_nearby = adjusted[start : stop + reach], given[start : stop + reach]
        local = repeated(seasonal_pattern(nearby, season, given_nearby)[0], len(nearby))
        bridge = _bridge(minus(nearby, local), first - start, stop - start)
        for t in range(first, stop):
            value = bridge[t - first] + seasonal[t] + local[t - start]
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
    """Forecast across a gap from both sides, and weight each more near its own edge."""
    width = stop - first
    before = y[max(first - LONGEST_SIDE, 0) : first].copy()
    after = y[stop : stop + LONGEST_SIDE][::-1].copy()
    if max(len(before), len(after)) < SHORTEST_SIDE:
        return y[first:stop].copy()
    if len(after) < SHORTEST_SIDE:
        return _extend(before, after, width)
    bridge = _extend(after, before, width)[::-1].copy()
    if len(before) >= SHORTEST_SIDE:
        forward = _extend(before, after, width)
        for t in range(width):
            bridge[t] += (forward[t] - bridge[t]) * (width - t) / (width + 1)
    return bridge


@kernel
def _extend(side: np.ndarray, other: np.ndarray, width: int) -> np.ndarray:
    """Continue a smoothed side by ridge regression of its changes on their lags.

    Smoothing would lag behind a trend and blur a random walk, so both are put back. As far as
    changes last, the path also bends to meet the `other` side.
    """
    steps = width + 1
    slope, lasting = _dynamics(side)
    flat = side.copy()
    detrend(flat, slope * (1 - len(side)), slope)
    smooth = _smooth(flat)
    blurred = side[-1] - smooth[-1]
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
        level, blurred = level + changes[t] + slope, blurred * lasting
        path[t - n] = level + blurred
    miss = lasting * (other[-1] - path[-1]) if len(other) else 0.0
    detrend(path, -miss / steps, -miss / steps)
    return path[:-1]


@kernel
def _dynamics(side: np.ndarray) -> tuple[float, float]:
    """The recent slope, as far as it stands out, and the share of a change that lasts."""
    changes = difference(side, 1)
    slope, noise = changes[-SLOPE_SPAN:].mean(), changes.var()
    if noise == 0:
        return slope, 1.0
    lasting = difference(side, 2).var() / noise - 1
    return slope**3 / (slope**2 + 3 * noise / SLOPE_SPAN), min(max(lasting, 0.0), 1.0)


@kernel
def _smooth(y: np.ndarray) -> np.ndarray:
    """Gaussian smoothing that repeats the end values, so that the edge stays near the gap's."""
    n, smooth = len(y), np.zeros(len(y))
    for t in range(n):
        for k, weight in enumerate(_BELL):
            smooth[t] += weight * y[min(max(t + k - len(_BELL) // 2, 0), n - 1)]
    return smooth
