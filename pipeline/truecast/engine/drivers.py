"""Why a mean is what it is: a baseline, the season, and the effect of each thing that is planned.

An effect is how far the forecast moves when that thing is set to its ordinary value, so it holds
for any model. They are taken away one after another, which makes them add up.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.columns import to_table
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.engine.decomposition import seasons, trend_line
from truecast.engine.rows import last_rows
from truecast.prepare.dates import WINDOWS, Dates
from truecast.prepare.events import is_event
from truecast.prepare.history import History

BASELINE, SEASON, HOLIDAYS = "baseline", "season", "holidays"
OFTEN = 0.05  # a covariate that is zero in this share of the open periods is ordinarily zero


def drivers(
    block: Panel, history: History, published: pa.Table, forecast: Callable[[Panel], pa.Table]
) -> pa.Table:
    """`published` holds the block's rows of `forecasts`, as `forecast` makes them."""
    steps = published["step"].to_numpy()
    means = Ragged(published["mean"].to_numpy(), offsets_of(steps[last_rows(published)]))
    rows = means.spread(np.arange(len(block)))
    periods, effects = block.ends[rows] + steps, {}
    for name, ordinary in _ordinary_plans(block, rows, periods):
        rest = means.values if ordinary is block else forecast(ordinary)["mean"].to_numpy()
        effects[name], means, block = means.values - rest, means.with_values(rest), ordinary
    effects = _of_the_calendar(history, means, periods, dict(reversed(effects.items())))
    columns = {
        "unique_id": pa.array(block.ids, pa.string()).take(rows.repeat(len(effects))),
        "ds": periods.repeat(len(effects)),
        "driver": pa.array(effects.keys()).take(np.tile(np.arange(len(effects)), len(rows))),
        "effect": np.column_stack([*effects.values()]).ravel(),
    }
    return to_table("drivers", columns, block.calendar)


def _of_the_calendar(
    history: History, ordinary: Ragged, periods: np.ndarray, effects: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The effects, after the two that the ordinary forecast splits into."""
    panel = history.panel
    if not (cycles := [round(cycle) for cycle in panel.calendar.cycles]):
        return {BASELINE: ordinary.values} | effects
    line = trend_line(history, ordinary, cycles)
    effects = {BASELINE: line, SEASON: ordinary.values - line} | effects
    if panel.holidays and len(cycles) > 1:
        # To a model, a holiday with a fixed date is also part of the year's season.
        dates = Dates(panel.calendar, periods.min(), np.ptp(periods) + 1, panel.holidays)
        gains, lifts = seasons(history, ordinary, cycles[:-1])
        yearly = (ordinary.values - line * gains - lifts) * dates.is_holiday[periods - dates.first]
        effects[HOLIDAYS], effects[SEASON] = effects[HOLIDAYS] + yearly, effects[SEASON] - yearly
    return effects


def _ordinary_plans(
    block: Panel, rows: np.ndarray, periods: np.ndarray
) -> Iterator[tuple[str, Panel]]:
    """From the last driver to the first, each with those after it ordinary too."""
    columns: dict[str, list[str]] = {HOLIDAYS: []} if block.holidays else {}
    for name in sorted(block.known, key=is_event, reverse=True):
        is_holiday = name == "holiday" and block.holidays
        columns.setdefault(HOLIDAYS if is_holiday else name.partition("=")[0], []).append(name)
    for driver, names in reversed(columns.items()):
        for name in names:
            values = 0 * rows if driver == HOLIDAYS else _ordinary(block, name)[rows]
            if (block.planned(name, rows, periods) != values).any():
                block = block.replanned(name, rows, periods, values)
        if driver == HOLIDAYS:
            block = _without_holidays(block, periods.max())
        yield driver, block


def _ordinary(block: Panel, name: str) -> np.ndarray:
    """Zero for a flag, and else the median of the last year. Closed periods do not count."""
    width = int(np.clip(block.calendar.periods_a_year, 24, 9000))
    seen = block.known[name].window(np.arange(len(block)), block.y.lengths - width, width)
    y = block.y.tail(width)
    is_open = np.abs(y) > 0
    seen = pd.DataFrame(seen).where(is_open | (np.isfinite(y) & ~is_open.any(1, keepdims=True)))
    medians = seen.median(axis=1).fillna(0).to_numpy()
    if "=" in name:  # one category of several
        return 1.0 * (medians > 0.5)
    return medians * ((seen == 0).sum(axis=1) < OFTEN * seen.count(axis=1)).to_numpy()


def _without_holidays(block: Panel, last: int) -> Panel:
    """Those that the forecasts can feel, with their run-up."""
    first = block.common_end
    before, *_, after = Dates(block.calendar, first, max(last - first, 0) + 2, {}).day
    after -= WINDOWS[0][0]
    kept = {k: [d for d in days if not before < d <= after] for k, days in block.holidays.items()}
    return block if kept == block.holidays else replace(block, holidays=kept)
