"""A panel as a run of small matrices, so that array code needs little memory at any size."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from truecast.core.panel import Panel

Columns = dict[str, np.ndarray]

BLOCK_VALUES = 100_000


def blocks(panel: Panel) -> Iterator[np.ndarray]:
    """Rows of about equal length, which waste little on padding."""
    classes = np.ceil(4 * np.log2(panel.y.lengths))
    for size_class in np.unique(classes):
        rows = np.flatnonzero(classes == size_class)
        step = max(int(BLOCK_VALUES / 2 ** (size_class / 4)), 1)
        yield from np.split(rows, range(step, len(rows), step))


def matrix(panel: Panel, rows: np.ndarray, ends: np.ndarray, width: int) -> np.ndarray:
    """For each of `rows`, the `width` periods up to its entry in `ends`, NaN where unknown."""
    return values_in(panel, rows, ends[:, None] + np.arange(1 - width, 1))


def values_in(panel: Panel, rows: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """For each of `rows`, its values in a row of `periods`, NaN where unknown."""
    positions = periods - panel.starts[rows, None]
    inside = (positions >= 0) & (positions < panel.y.lengths[rows, None])
    values = panel.y.values.take(panel.y.offsets[rows, None] + positions, mode="clip")
    return np.where(inside, values, np.nan)


def measure(panel: Panel, measures: Callable[[np.ndarray, np.ndarray], Columns]) -> pd.DataFrame:
    """A row a series, from `measures(rows, y)` of each block. Columns named `*_ds` hold periods."""

    def measure_block(rows: np.ndarray) -> pd.DataFrame:
        y = matrix(panel, rows, panel.ends[rows], panel.y.lengths[rows].max())
        with np.errstate(all="ignore"):
            return pd.DataFrame(measures(rows, y), index=rows)

    with ThreadPoolExecutor(4) as pool:
        frame = pd.concat(pool.map(measure_block, blocks(panel))).sort_index(ignore_index=True)
    for name in frame.filter(regex="_ds$"):
        frame[name] = panel.calendar.labels(frame[name].to_numpy())
    frame.insert(0, "unique_id", panel.ids)
    return frame
