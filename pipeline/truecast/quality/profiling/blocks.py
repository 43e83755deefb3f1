"""A panel as a run of small matrices, so that array code needs little memory at any size."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from truecast.core import progress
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


def measure(panel: Panel, measures: Callable[[np.ndarray, np.ndarray], Columns]) -> pd.DataFrame:
    """A row a series, from `measures(rows, y)` of each block. Columns named `*_ds` hold periods."""

    def measure_block(rows: np.ndarray) -> pd.DataFrame:
        y = panel.y.tail(panel.y.lengths[rows].max(), rows)
        with np.errstate(all="ignore"):
            return pd.DataFrame(measures(rows, y), index=rows)

    with ThreadPoolExecutor(4) as pool:
        frames = progress.track(pool.map(measure_block, blocks(panel)), len(panel), len)
        frame = pd.concat(frames).sort_index(ignore_index=True)
    for name in frame.filter(regex="_ds$"):
        frame[name] = panel.calendar.labels(frame[name].to_numpy())
    frame.insert(0, "unique_id", panel.ids)
    return frame
