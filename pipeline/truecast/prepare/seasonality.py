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
def seasonal_pattern(y: np.ndarray, season: int, given: np.ndarray) -> tuple[np.ndarray, float]:
    """Additive indices by `t % season`, and the share of detrended variance that they explain.

    Only the points where `given` is not NaN count. The indices are zero where the history is too
    short, or the pattern no stronger than noise would make it.
    """
    n = len(y)
    pattern, counts = np.zeros(season), np.zeros(season)
    if season < 2 or n < season + max(4, season // 2):
        return pattern, 0.0
    trend = centred_average(y, season)
    squares, phase = 0.0, 0
    for t in range(n):
        if not np.isnan(given[t]):
            pattern[phase] += y[t] - trend[t]
            counts[phase] += 1
            squares += (y[t] - trend[t]) ** 2
        phase = phase + 1 if phase + 1 < season else 0
    explained, spare = 0.0, 0.0
    for phase in range(season):
        if counts[phase]:
            explained += pattern[phase] ** 2 / counts[phase]
            pattern[phase] /= counts[phase]
            spare += counts[phase] - 1
    if spare < 3 or explained <= 0:
        return np.zeros(season), 0.0
    noise = max(squares - explained, 0.0) / spare
    credit = max(0.0, 1 - noise * (season - 1) / explained)  # James–Stein
    return (pattern - pattern.mean()) * credit, credit * explained / squares


@kernel
def repeated(pattern: np.ndarray, length: int) -> np.ndarray:
    path, phase = np.empty(length), 0
    for t in range(length):
        path[t] = pattern[phase]
        phase = phase + 1 if phase + 1 < len(pattern) else 0
    return path
