"""New items: those with no value yet, but with planned dates after the others' last."""

import numpy as np

from truecast.core.settings import ReadSettings
from truecast.ingest.cells.text import matches
from truecast.ingest.grid import Grid
from truecast.ingest.observations import DROPPED, Observations
from truecast.ingest.timing.timeline import Timeline


def find_launches(
    seen: Observations, timeline: Timeline, grid: Grid, settings: ReadSettings
) -> Grid:
    """One period for each new item: its first that has a known covariate, or an item it is like."""
    table, planning = seen.table, [*settings.known, *filter(None, [settings.like])]
    # With several value columns, an empty one is no item.
    if grid.present[:-1].all() or not planning or len(seen.y) != len(table):
        return Grid(grid.starts, 0 * grid.lengths)
    is_planned = np.zeros(len(table), bool)
    for name in planning:
        if name in table.numbers:
            is_planned |= np.isfinite(table.values[table.numbers.index(name)])
        else:
            column = table.labels[name].tidied()
            is_planned |= ~matches(column.distinct, "")[column.codes]
    is_planned &= (seen.series != DROPPED) & ~grid.present[seen.series]
    is_planned &= timeline.periods[seen.date] > grid.ends.max()
    plans = Grid.around(seen, timeline, np.where(is_planned, 0, np.nan))
    return Grid(plans.starts, plans.lengths.clip(max=1))


def with_launches(grid: Grid, y: np.ndarray, launches: Grid) -> tuple[Grid, np.ndarray]:
    """A zero at each launch gives the item a place, so that its covariates are read as others'."""
    if not (is_new := launches.present).any():
        return grid, y
    whole = Grid(np.where(is_new, launches.starts, grid.starts), grid.lengths + launches.lengths)
    return whole, np.insert(y, grid.offsets[is_new], 0)
