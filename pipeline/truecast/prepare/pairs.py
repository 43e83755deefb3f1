"""Which series form pairs, and how each takes its partner along into blocks and samples.

A pair agrees in every key but the last, which is the variable where two columns are forecast.
Series come in the order of their ids, so partners are neighbours.
"""

from dataclasses import replace

import numpy as np

from truecast.core.errors import InputError
from truecast.core.panel import Panel

PARTNER = "partner series"  # the name of a past covariate
MOSTLY = 0.95  # a low stays below its high on this share of dates: a few are typed wrong


def require_pairs(panel: Panel, model: str) -> None:
    seconds = np.flatnonzero(_has_previous_keys(panel))
    if not len(seconds) or (np.diff(seconds) == 1).any():
        raise InputError(
            f"{model} forecasts series in pairs. Name exactly two columns to forecast, "
            "as in --value low --value high."
        )


def with_partners(panel: Panel) -> Panel:
    """Each series with its partner's values as a past covariate."""
    seconds = np.flatnonzero(_has_previous_keys(panel))
    partners = np.arange(len(panel))
    partners[seconds], partners[seconds - 1] = seconds - 1, seconds
    rows, periods, y = panel.y.spread(partners), panel.periods, panel.y.carried()
    places = np.clip(periods, panel.starts[rows], panel.ends[rows]) - panel.starts[rows]
    # Until its partner begins, a series stands in for it.
    values = np.where(periods < panel.starts[rows], y.values, y.values[y.offsets[rows] + places])
    return replace(panel, past=panel.past | {PARTNER: y.with_values(values)})


def is_second(panel: Panel) -> np.ndarray:
    """Whether each series is the partner of the one before. A block must not start at one."""
    return _has_previous_keys(panel) & (PARTNER in panel.past)


def in_order(panel: Panel, forecasts: np.ndarray) -> np.ndarray:
    """Forecasts by series, with a low's and its high's swapped wherever they cross."""
    if PARTNER not in panel.past:
        return forecasts
    seconds = np.flatnonzero(is_second(panel) & (panel.ends == np.roll(panel.ends, 1)))
    gaps = panel.past[PARTNER].values - panel.y.carried().values
    below, above = (
        panel.y.with_values(side).reduce(np.add)[seconds] for side in (gaps > 0, gaps < 0)
    )
    is_range = np.maximum(below, above) >= MOSTLY * (below + above)
    lows, highs = (seconds - (above > below))[is_range], (seconds - (above <= below))[is_range]
    ordered = forecasts.copy()
    ordered[lows], ordered[highs] = np.sort([forecasts[lows], forecasts[highs]], axis=0)
    return ordered


def _has_previous_keys(panel: Panel) -> np.ndarray:
    follows = np.arange(len(panel)) > 0
    for column in list(panel.keys.values())[:-1]:
        follows &= column == np.roll(column, 1)
    return follows
