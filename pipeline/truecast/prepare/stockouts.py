"""From sales to demand: a period that ran out of stock is a gap."""

from dataclasses import replace

import numpy as np

from truecast.core.panel import Panel


def without_stockouts(panel: Panel) -> Panel:
    """A series that was never in stock keeps its sales, as nothing else is known of it."""
    if panel.stockouts is None:
        return panel
    rows, y = np.arange(len(panel)), panel.y
    is_gap = np.isfinite(panel.stockouts.cut(rows, 0, y.lengths).values)
    is_gap &= y.spread(y.with_values(~is_gap & np.isfinite(y.values)).reduce(np.logical_or))
    demand = y.with_values(np.where(is_gap, np.nan, y.values))
    periods = y.with_values(np.where(np.isnan(demand.values), np.nan, panel.periods))
    starts, ends = (periods.reduce(side).astype(int) for side in (np.fmin, np.fmax))
    return replace(replace(panel, y=demand).between(rows, starts, ends), new_items=panel.new_items)
