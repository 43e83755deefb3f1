"""From sales to demand: a period that ran out of stock is a gap."""

from dataclasses import replace

import numpy as np

from truecast.core.panel import Panel, Ragged


def demand_of(panel: Panel) -> Ragged:
    """A series that was never in stock keeps its sales, as nothing else is known of it."""
    y = panel.y
    if panel.stockouts is None:
        return y
    is_gap = np.isfinite(panel.stockouts.cut(np.arange(len(y)), 0, y.lengths).values)
    is_gap &= y.spread(y.with_values(~is_gap & np.isfinite(y.values)).reduce(np.logical_or))
    return y.with_values(np.where(is_gap, np.nan, y.values))


def without_stockouts(panel: Panel) -> Panel:
    """Each series then runs from its first demand that is known to its last."""
    if panel.stockouts is None:
        return panel
    demand = demand_of(panel)
    periods = demand.with_values(np.where(np.isnan(demand.values), np.nan, panel.periods))
    starts, ends = (periods.reduce(side).astype(int) for side in (np.fmin, np.fmax))
    known = replace(panel, y=demand).between(np.arange(len(panel)), starts, ends)
    return replace(known, new_items=panel.new_items)
