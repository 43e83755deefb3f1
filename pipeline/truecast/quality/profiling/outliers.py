"""Values far beyond the rest of their series."""

import numpy as np

from truecast.quality.profiling.rows import ENOUGH, Scores, at

MOST_OUTLIERS = 10  # extremes more frequent than this, or than one value in ten, are a habit


def outlier_ratio(y: np.ndarray, cycles: tuple[float, ...]) -> Scores:
    """How many times further from the median a few extremes lie than every other value."""
    # Intermittent demand is judged by its sizes.
    sizes = np.where((y == 0) & ((y == 0).sum(axis=1) > MOST_OUTLIERS)[:, None], np.nan, y)
    ordered, count = np.sort(sizes, axis=1), (~np.isnan(sizes)).sum(axis=1)
    median = at(ordered, count // 2)[:, None]
    ranks = np.arange(MOST_OUTLIERS + 1)
    from_end = np.minimum(ranks, count[:, None] // 10)
    high = np.take_along_axis(ordered, count[:, None] - 1 - from_end, axis=1) - median
    low = median - np.take_along_axis(ordered, from_end, axis=1)
    # A steady or skewed series has next to no spread on one side, so the reach has a floor.
    floor = np.maximum(np.maximum(high, low)[:, -1:], np.abs(median) / 10)
    up = (high[:, :-1] / np.maximum(high[:, 1:], floor)).max(axis=1)
    down = (low[:, :-1] / np.maximum(low[:, 1:], floor)).max(axis=1)
    ratio = np.where(count >= 2 * ENOUGH, np.nan_to_num(np.maximum(up, down)), 0)
    extreme = np.where(up >= down, at(ordered, count - 1), ordered[:, 0])
    where = (y == extreme[:, None]).argmax(axis=1)
    return ratio * ~_recurs(y, where, median, cycles), where


def _recurs(
    y: np.ndarray, where: np.ndarray, median: np.ndarray, cycles: tuple[float, ...]
) -> np.ndarray:
    """Whether an extreme has its like about a cycle away, as a holiday's has."""
    lags = [round(c) + slip for c in cycles for slip in range(-int(c / 50), int(c / 50) + 1)]
    columns = where[:, None] + np.outer(lags, [-1, 1]).ravel().astype(int)
    inside = (columns >= 0) & (columns < y.shape[1])
    others = np.take_along_axis(y, columns * inside, axis=1)
    return (inside & ((others - median) / (at(y, where)[:, None] - median) > 1 / 3)).any(axis=1)
