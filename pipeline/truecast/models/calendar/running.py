"""Running statistics along each row of a matrix, which read no later column. NaN is skipped."""

import numpy as np

from truecast.core.kernels import kernel, median

KNOTS = 14  # of a response curve


def lagged(x: np.ndarray, lag: int) -> np.ndarray:
    earlier = np.full_like(x, np.nan)
    earlier[:, lag:] = x[:, :-lag]
    return earlier


@kernel
def decompose(x: np.ndarray, season: int, span: int, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """The seasonal index, smoothed at this rate, and the level, smoothed over about this span."""
    pattern, levels = np.empty_like(x), np.empty_like(x)
    for row in range(len(x)):
        indices, counts, latest = np.zeros((3, season))
        level, count, total, phases = 0.0, 0.0, 0.0, 0.0
        for t in range(x.shape[1]):
            value, phase = x[row, t], np.uint32(t) % np.uint32(season)
            if not np.isnan(value):
                # The mean of each phase's latest value holds no season, whatever is missing.
                phases += counts[phase] == 0
                total += value - latest[phase]
                latest[phase] = value
                weight = max(1 / max(counts[phase], 1.0), rate)
                indices[phase] += weight * (value - total / phases - indices[phase])
                counts[phase] += 1
                count += 1
                weight = max(1 / max(count - season, 1.0), 2 / (span + 1))
                level += weight * (value - indices[phase] - level)
            pattern[row, t] = indices[phase]
            levels[row, t] = level if count else np.nan
    return pattern, levels


@kernel
def response(
    y: np.ndarray, x: np.ndarray, groups: np.ndarray, seen: int, delay: int, rate: float
) -> np.ndarray:
    """How far `y` had lain from its mean, up to `delay` columns earlier, at such a value of `x`.

    Each group of columns has a piecewise linear curve, over the range of the first `seen`.
    """
    expected = np.full_like(x, np.nan)
    for row in range(len(x)):
        low, high = np.nanmin(x[row, :seen]), np.nanmax(x[row, :seen])
        places = (x[row] - low) * ((KNOTS - 1) / max(high - low, 1e-300))
        sums, counts = np.zeros((2, groups.max() + 1, KNOTS + 1))
        mean, count, weight = 0.0, 0.0, 1.0
        for t in range(x.shape[1]):
            weight *= 1 + rate
            if t >= delay and not np.isnan(y[row, t - delay]):
                count += 1
                mean += max(1 / count, rate) * (y[row, t - delay] - mean)
                group, place = groups[row, t - delay], places[t - delay]
                for knot in range(int(place), int(place) + 2):
                    share = weight * (1 - abs(place - knot))
                    sums[group, knot] += share * (y[row, t - delay] - mean)
                    counts[group, knot] += share
            if not np.isnan(places[t]):
                group, place = groups[row, t], min(max(places[t], 0.0), KNOTS - 1.0)
                total, size = 0.0, weight
                for knot in range(int(place), int(place) + 2):
                    total += (1 - abs(place - knot)) * sums[group, knot]
                    size += (1 - abs(place - knot)) * counts[group, knot]
                expected[row, t] = total / size
    return expected


@kernel
def totals(x: np.ndarray) -> np.ndarray:
    """The sum and the count of the values before each column."""
    sums = np.empty((len(x), x.shape[1] + 1, 2))
    for row in range(len(x)):
        total, count = 0.0, 0.0
        for t in range(x.shape[1] + 1):
            sums[row, t, 0], sums[row, t, 1] = total, count
            if t < x.shape[1] and not np.isnan(x[row, t]):
                total += x[row, t]
                count += 1
    return sums


@kernel
def window_means(sums: np.ndarray, rows: np.ndarray, lasts: np.ndarray, width: int) -> np.ndarray:
    """From `totals`, over so many columns up to each of `lasts`."""
    means = np.empty(len(rows))
    for i, row in enumerate(rows):
        first, stop = max(lasts[i] + 1 - width, 0), max(lasts[i] + 1, 0)
        total = sums[row, stop, 0] - sums[row, first, 0]
        means[i] = total / (sums[row, stop, 1] - sums[row, first, 1])
    return means


@kernel
def values_at(x: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    values = np.empty(len(rows))
    for i, column in enumerate(columns):
        values[i] = x[rows[i], column] if column >= 0 else np.nan
    return values


@kernel
def medians(x: np.ndarray) -> np.ndarray:
    """Of each column, where there are only a few rows."""
    middles, given = np.full(x.shape[1], np.nan), np.empty(len(x))
    for i in range(len(middles)):
        count = 0
        for value in x[:, i]:
            given[count] = value
            count += not np.isnan(value)
        if count:
            middles[i] = median(given[:count])
    return middles
