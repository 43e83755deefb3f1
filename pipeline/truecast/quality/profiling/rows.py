"""Array steps that the checks share.

They work on a matrix with a row a series, flush right and NaN where there is no value.
"""

import numpy as np

Scores = tuple[np.ndarray, np.ndarray]  # each row's score, and the column where it starts

ENOUGH = 8  # values, to tell what is usual for a series


def at(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[np.arange(len(matrix)), columns]


def row_medians(y: np.ndarray) -> np.ndarray:
    """The lower median of each row's values, many times faster than `np.nanmedian`."""
    return at(np.sort(y, axis=1), ((~np.isnan(y)).sum(axis=1) - 1) // 2)


def faint_level(y: np.ndarray) -> np.ndarray:
    """The size up to which a value is next to nothing for its series."""
    return np.nanmean(np.abs(y), axis=1) / 20


def carried_forward(y: np.ndarray) -> np.ndarray:
    """Each gap filled with the value before it."""
    is_gap = np.isnan(y)
    if not (is_gap[:, 1:] > is_gap[:, :-1]).any():
        return y
    latest = np.maximum.accumulate(np.where(is_gap, 0, np.arange(y.shape[1])), axis=1)
    return np.take_along_axis(y, latest, axis=1)


def preceding(y: np.ndarray) -> np.ndarray:
    return np.pad(carried_forward(y)[:, :-1], [(0, 0), (1, 0)], constant_values=np.nan)
