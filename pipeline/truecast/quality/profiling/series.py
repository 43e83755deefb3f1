"""What is measured of each series, and of their total, in one delivery."""

import numpy as np
import pandas as pd

from truecast.core.panel import Panel
from truecast.prepare.stockouts import demand_of
from truecast.quality.profiling.blocks import Columns, blocks, measure
from truecast.quality.profiling.outliers import outlier_ratio
from truecast.quality.profiling.rows import at, carried_forward, faint_level
from truecast.quality.profiling.shifts import level_shift
from truecast.quality.profiling.stuck import stuck_run


def series_table(latest: int, recent: int, panel: Panel) -> pd.DataFrame:
    """`recent` periods up to the `latest` count as new."""
    demand = demand_of(panel)  # a stock-out that is marked is no surprise

    def measure_series(rows: np.ndarray, y: np.ndarray) -> Columns:
        ends, lengths = panel.ends[rows], panel.y.lengths[rows]
        behind, gaps = latest - ends, lengths - (~np.isnan(y)).sum(axis=1)
        columns = {
            "first_ds": panel.starts[rows],
            "last_ds": ends,
            "length": lengths,
            "last_y": y[:, -1].copy(),
            "min_y": np.fmin.reduce(y, axis=1),
            "max_y": np.fmax.reduce(y, axis=1),
            "has_faded": np.abs(y[:, -1]) <= faint_level(y),
            "observed": lengths - gaps,
            "gaps": gaps,
            "gap_share": gaps / lengths * (gaps > 1),
            # A series that ended long ago is history, not news.
            "periods_behind": behind * (behind <= np.maximum(recent, lengths // 2)),
        }
        y = demand.tail(y.shape[1], rows) if panel.stockouts else y
        found = {
            ("stuck", "run"): stuck_run(y),
            ("outlier", "ratio"): outlier_ratio(y, panel.calendar.cycles),
            ("shift", "factor"): level_shift(y, panel.calendar.season, recent),
        }
        for (name, unit), (score, start) in found.items():
            columns[f"{name}_{unit}"] = score
            columns[f"{name}_ds"] = ends + start + 1 - y.shape[1]
            columns[f"{name}_y"] = at(y, start)
        return columns

    return measure(panel, measure_series)


def spans(latest: int, width: int, panel: Panel) -> np.ndarray:
    """Whether each series has all the `width` periods up to the `latest`."""
    return (panel.ends == latest) & (panel.y.lengths >= width)


def total_of(latest: int, width: int, panel: Panel) -> np.ndarray:
    """Over the series that span those periods, so that its members stay the same."""
    demand, is_member = demand_of(panel), spans(latest, width, panel)
    tails = (demand.tail(width, rows[is_member[rows]]) for rows in blocks(panel))
    return sum((np.nansum(carried_forward(y), axis=0) for y in tails), np.zeros(width))
