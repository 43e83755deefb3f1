"""One-off outliers, smoothed out so that they do not drag a forecast."""

from typing import NamedTuple

import numpy as np

from truecast.core.kernels import extremes, kernel, logs, median, minus
from truecast.core.panel import Ragged
from truecast.prepare.seasonality import repeated, seasonal_pattern

THRESHOLD = 5.0  # in typical changes from one period to the next
REACH = 3  # periods on either side that a point is compared with
SHORTEST = 8
ODD_CHANGES, ODD_FACTOR = 3, 2  # a last value is odd past both: median changes, and a factor
RECENT = 24  # changes that the median is taken over


def clean_outliers(y: Ragged, season: int) -> Ragged:
    values = y.values.copy()
    _smooth_each(values, y.offsets, season)
    return y.with_values(values)


class OddEnds(NamedTuple):
    rows: np.ndarray
    expected: np.ndarray
    changes: np.ndarray  # how many median changes, in logs, the value lies from that


def odd_ends(y: Ragged, season: int) -> OddEnds:
    """The series whose last value alone is odd.

    It is odd if it is far to one side of the value before, of the recent median, and of what
    last season's change would have given. So two such values in a row are a new level.
    """
    last, before = y.tail(1)[:, 0], y.tail(2)[:, 0]
    is_jump = (last >= 0) & ((last > ODD_FACTOR * before) | (ODD_FACTOR * last < before))
    rows = np.flatnonzero(is_jump & (y.lengths > SHORTEST) & (season > 1))  # a year's jump is real
    past = y.tail(RECENT + season + 2, rows)[:, :-1]
    is_steady = ~(past[:, -RECENT:] <= 0).any(axis=1)
    rows, past = rows[is_steady], past[is_steady]
    logs = np.log(np.where(past > 0, past, np.nan))
    changes = np.diff(logs)
    seasonal = logs[:, -1] + np.nan_to_num(changes[:, -season])
    expected = np.array([logs[:, -1], np.median(logs[:, -5:], axis=1), seasonal])
    typical = np.nanmedian(np.abs(changes[:, -RECENT:]), axis=1)
    is_whole = ~(past % 1 > 0).any(axis=1)  # a count varies at least as a Poisson one does
    typical = np.maximum(typical, np.where(is_whole, np.exp(-expected[1] / 2), 1e-3))
    limits = np.maximum(ODD_CHANGES * typical, np.log(ODD_FACTOR))
    excess = np.log(np.maximum(last[rows], past[:, -1] / 20)) - expected  # a zero too
    is_low = ODD_FACTOR * last[rows] < np.nanmedian(past[:, -RECENT:], axis=1)  # no peak's end
    is_odd = (excess.min(axis=0) > limits) | (is_low & (excess.max(axis=0) < -limits))
    far = np.abs(excess).min(axis=0) / typical
    return OddEnds(rows[is_odd], np.exp(np.median(expected, axis=0))[is_odd], far[is_odd])


@kernel
def _smooth_each(values: np.ndarray, offsets: np.ndarray, season: int) -> None:
    for row in range(len(offsets) - 1):
        y = values[offsets[row] : offsets[row + 1]]
        # Among many zeros, a spike is the demand itself.
        if len(y) >= SHORTEST and nonzero_share(y) > 0.75:
            _smooth(y, season)


@kernel
def _smooth(y: np.ndarray, season: int) -> None:
    n, is_log = len(y), extremes(y)[0] > 0
    z = logs(y, is_log)
    adjusted = minus(z, repeated(seasonal_pattern(z, season, z)[0], n))
    limit = THRESHOLD * typical_change(adjusted)
    window = np.empty(2 * REACH + 1)
    for t in range(n):
        first, count, far = max(t - REACH, 0), min(t, REACH) + min(n - t, REACH + 1), 0
        for k in range(count):
            window[k] = adjusted[first + k]
            far += abs(window[k] - adjusted[t]) > limit
        if far < count // 2:  # then the median is near, and need not be found
            continue
        excess = adjusted[t] - median(window[:count])
        # With nothing after it, a jump may as well be a new level or a trend: ask for more.
        is_outlier = abs(excess) > limit * (2 if t in (0, n - 1) else 1)
        if (
            is_outlier
            and not _is_new_level(adjusted, t, limit)
            and not _recurs(z, t, season, excess)
        ):
            cleaned = z[t] - excess + np.sign(excess) * limit / THRESHOLD
            y[t] = np.exp(cleaned) if is_log else cleaned


@kernel
def nonzero_share(y: np.ndarray) -> float:
    count = 0
    for t in range(len(y)):
        count += y[t] != 0
    return count / len(y)


@kernel
def typical_change(y: np.ndarray) -> float:
    """The mean absolute change, with the largest changes capped."""
    typical = np.inf
    for _ in range(5):
        total = 0.0
        for t in range(len(y) - 1):
            total += min(abs(y[t + 1] - y[t]), 3 * typical)
        typical = total / (len(y) - 1)
    return typical


@kernel
def _is_new_level(adjusted: np.ndarray, t: int, limit: float) -> bool:
    """Whether the series ends on two or more points that all agree with this one."""
    if t + REACH < len(adjusted):
        return False
    ending = adjusted[min(t, len(adjusted) - 2) :]
    low, high = extremes(ending)
    return high - low <= max(limit, abs(ending[0] - adjusted[-REACH - 2]) / 4)


@kernel
def _recurs(z: np.ndarray, t: int, season: int, excess: float) -> bool:
    """Whether half of such a jump also stands out one season earlier or later."""
    for other in (t - season, t + season):
        if season > 1 and 0 < other < len(z) - 1:
            jump = z[other] - (z[other - 1] + z[other + 1]) / 2
            if jump / excess > 0.5:
                return True
    return False
