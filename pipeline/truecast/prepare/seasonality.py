"""Classical decomposition, with the seasonal pattern shrunk by how noisy it is."""

import numpy as np

from truecast.core.kernels import fit_line, kernel


@kernel
def centred_average(y: np.ndarray, season: int) -> np.ndarray:
    """The mean of the season around each point, carried on along its slope at both ends."""
    n, half = len(y), season // 2
    trend = np.empty(n)
    total = y[: 2 * half].sum()
    for t in range(half, n - half):
        total += y[t + half]
        overlap = 0.0 if season % 2 else (y[t - half] + y[t + half]) / 2
        trend[t] = (total - overlap) / season
        total -= y[t - half]
    first, last = half, n - half - 1
    _, opening = fit_line(trend[first : min(first + season, last) + 1])
    _, closing = fit_line(trend[max(last - season, first) : last + 1])
    for t in range(1, half + 1):
        trend[first - t] = trend[first] - opening * t
        trend[last + t] = trend[last] + closing * t
    return trend


@kernel
def seasonal_means(
    detrended: np.ndarray, phases: np.ndarray, weights: np.ndarray, season: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each phase's weighted mean and total weight, and the weighted squares left unexplained."""
    means, totals, squares = np.zeros(season), np.zeros(season), 0.0
    for t, phase in enumerate(phases):
        means[phase] += weights[t] * detrended[t]
        totals[phase] += weights[t]
        squares += weights[t] * detrended[t] ** 2
    for phase in range(season):
        if totals[phase]:
            means[phase] /= totals[phase]
            squares -= totals[phase] * means[phase] ** 2
    return means, totals, max(squares, 0.0)


@kernel
def seasonal_pattern(y: np.ndarray, season: int, given: np.ndarray) -> tuple[np.ndarray, float]:
    """Additive indices by `t % season`, and the share of detrended variance that they explain.

    Only the points where `given` is not NaN count. The indices are zero where the history is too
    short, or the pattern no stronger than noise would make it.
    """
    if season < 2 or len(y) < season + max(4, season // 2):
        return np.zeros(season), 0.0
    detrended, weights = centred_average(y, season), np.empty(len(y))
    phases, phase = np.empty(len(y), np.int64), 0
    for t in range(len(y)):
        detrended[t], weights[t] = y[t] - detrended[t], not np.isnan(given[t])
        phases[t], phase = phase, phase + 1 if phase + 1 < season else 0
    means, counts, rest = seasonal_means(detrended, phases, weights, season)
    explained, degrees = 0.0, 0.0
    for k, count in enumerate(counts):
        explained, degrees = explained + count * means[k] ** 2, degrees + max(count - 1, 0)
    if degrees < 3 or explained <= 0:
        return np.zeros(season), 0.0
    shrinkage = max(0.0, 1 - rest / degrees * (season - 1) / explained)  # James–Stein
    mean = means.mean()
    for k in range(season):
        means[k] = (means[k] - mean) * shrinkage
    return means, shrinkage * explained / (explained + rest)


@kernel
def repeated(pattern: np.ndarray, length: int) -> np.ndarray:
    path, phase = np.empty(length, pattern.dtype), 0
    for t in range(length):
        path[t] = pattern[phase]
        phase = phase + 1 if phase + 1 < len(pattern) else 0
    return path
