"""Whether a panel is a later delivery of the data set that a warehouse follows."""

import numpy as np
import pandas as pd

from truecast.core.panel import Panel
from truecast.quality.profiling.alignment import Alignment

ENOUGH = 0.2  # series come and go, and histories get restated, so the bar is low
SAMPLE = 200
COMPARABLE = 6  # fewer shared dates than this say nothing about two histories


def mismatch(panel: Panel, previous: Panel) -> str | None:
    """Why the panel is no such delivery, and what to do about it."""
    difference = _difference(panel, previous)
    return difference and (
        f"This file looks like another data set than the one published here: {difference}. "
        "Give it a warehouse of its own with --warehouse DIR."
    )


def _difference(new: Panel, old: Panel) -> str | None:
    if (new.calendar.unit, new.calendar.stride) != (old.calendar.unit, old.calendar.stride):
        return "its frequency differs"
    if (new.calendar.timezone is None) != (old.calendar.timezone is None):
        return "only one of the two has a time zone"
    pair = Alignment.of(old, new)
    shared = np.flatnonzero(pair.matches >= 0)
    if len(shared) < ENOUGH * min(len(new), len(old)):
        return f"the two have {len(shared):,} series in common"
    # Ids such as 1, 2, 3 or a lone `y` are shared by many data sets.
    sample = shared[:: -(-len(shared) // SAMPLE)]
    if np.mean([_alike(pair, row) for row in sample]) < ENOUGH:
        return "its series have the same names but other histories"
    return None


def _alike(pair: Alignment, row: int) -> bool:
    old, new = pair.earlier.take(np.array([row])), pair.panel.take(pair.matches[[row]])
    now = pd.Series(new.y.values, new.periods).dropna()
    then = pd.Series(old.y.values, pair.periods(old.periods)).dropna()
    distance = max(now.index[0] - then.index[-1], then.index[0] - now.index[-1])
    if distance > max(len(now), len(then)):
        return False
    now, then = now[now != 0].align(then, join="inner")  # a value turned to zero is a loss
    if len(now) < COMPARABLE or np.isclose(now, then).mean() >= 0.5:
        return True
    # New units or a revision leave the ups and downs in place.
    return bool((np.sign(np.diff(now)) == np.sign(np.diff(then))).mean() >= 0.8)
