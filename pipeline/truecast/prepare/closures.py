"""Closed periods: those that are zero by the clock, the calendar or a covariate, not by chance.

Periods are grouped in each of several ways, such as by weekday. A group is closed if its latest
occurrences were all zero, and too many of them for the share of zeros in the other groups.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from truecast.core.calendar import MINUTES_A_DAY
from truecast.core.kernels import kernel
from truecast.core.panel import Panel, Ragged, offsets_of, ranges
from truecast.prepare.dates import Dates
from truecast.prepare.events import is_event

FALSE_DISCOVERIES = 0.02  # the rate that Benjamini and Hochberg's test allows
FEWEST_SINCE_OPEN = 3  # occurrences that a group must have been zero for, if it was ever open


class Grouping(NamedTuple):
    groups: np.ndarray  # of each period, or -1
    fewest: int  # occurrences that must have been zero
    counts_absent: bool = False  # whether a group that never has a value is closed too


def find_closures(panel: Panel, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each value was closed, and by series and step whether the future will be."""
    y = panel.y
    past, ahead = np.zeros(len(y.values), bool), np.zeros((len(y), horizon), bool)
    has_zeros = y.with_values(~(y.values > 0)).reduce(np.logical_or) & (y.reduce(np.fmin) >= 0)
    if len(rows := np.flatnonzero(has_zeros)):
        part = panel.take(rows)
        lengths = part.y.lengths + horizon
        closed = Ragged(np.zeros(lengths.sum(), bool), offsets_of(lengths))
        for grouping in _groupings(part, lengths, Dates.of(part, horizon)):
            _close(part.y.values, part.y.offsets, closed.values, closed.offsets, *grouping)
        past[y.spread(has_zeros)] = closed.cut(np.arange(len(rows)), 0, part.y.lengths).values
        ahead[rows] = closed.tail(horizon)
    return past, ahead


def _groupings(panel: Panel, lengths: np.ndarray, dates: Dates) -> Iterator[Grouping]:
    """A period that one closes is no evidence for those after it."""
    calendar, places = panel.calendar, ranges(panel.starts - dates.first, lengths)
    for name, x in panel.known.items():
        if not is_event(name):
            yield Grouping((x.padded(lengths).values != 0).astype(np.int64), 1)
    if calendar.has_weekdays:
        slots = dates.minute // calendar.stride
        if slots.any():
            yield Grouping(slots[places], FEWEST_SINCE_OPEN, True)
        slots = slots + dates.weekday * -(-MINUTES_A_DAY // calendar.stride if slots.any() else -1)
        yield Grouping(slots[places], FEWEST_SINCE_OPEN, True)
        yield Grouping(np.where(dates.is_holiday, dates.nearest_holiday[0], -1)[places], 1)
        yield Grouping(dates.day_of_year[places], 2)
    elif calendar.cycles:
        yield Grouping(dates.day_of_year[places] * calendar.season // 366, 2)


@kernel
def _close(
    values: np.ndarray,
    offsets: np.ndarray,
    closed: np.ndarray,
    closed_offsets: np.ndarray,
    groups: np.ndarray,
    fewest: int,
    counts_absent: bool,
) -> None:
    for row in range(len(offsets) - 1):
        span = slice(closed_offsets[row], closed_offsets[row + 1])
        y, group, is_closed = values[offsets[row] : offsets[row + 1]], groups[span], closed[span]
        since = _closed_since(y, group, is_closed, fewest, counts_absent)
        for t in range(len(group)):
            is_closed[t] |= group[t] >= 0 and t >= since[group[t]]


@kernel
def _closed_since(
    y: np.ndarray, group: np.ndarray, is_closed: np.ndarray, fewest: int, counts_absent: bool
) -> np.ndarray:
    """By group, the position from which it is closed, or one past the end."""
    count, never = 1, len(group)
    for g in group:
        count = max(count, g + 2)  # the last entry takes the periods in no group
    zeros, absences, since = np.zeros(count), np.zeros(count), np.zeros(count, np.int64)
    is_candidate, last = np.zeros(count, np.bool_), np.full(count, -np.inf)
    for t in range(len(y)):
        if not is_closed[t]:
            g = group[t]
            if y[t] > 0:
                zeros[g], since[g] = 0, t + 1
            elif np.isnan(y[t]):
                absences[g] += 1
            else:  # neighbouring periods are one occurrence
                zeros[g], last[g] = zeros[g] + (last[g] != t - 1), t
    tested, candidates = 0, 0
    for g in range(count - 1):
        was_open = since[g] > 0
        zeros[g] += absences[g] * (counts_absent and not was_open)
        is_candidate[g] = zeros[g] >= max(fewest, FEWEST_SINCE_OPEN * was_open)
        tested, candidates = tested + (was_open or zeros[g] > 0), candidates + is_candidate[g]
    # The share of zeros in the other groups, from each position on.
    shares, others, other_zeros = np.empty(len(y)), 1.0, 0.5
    for t in range(len(y) - 1 if candidates else -1, -1, -1):
        if not (is_closed[t] or is_candidate[group[t]]) and (counts_absent or y[t] >= 0):
            others, other_zeros = others + 1, other_zeros + (not y[t] > 0)
        shares[t] = other_zeros / others if other_zeros + 0.5 < others else 1.0
    chances = np.full(count, np.inf)
    for g in range(count):
        if is_candidate[g]:
            chances[g] = shares[min(since[g], len(y) - 1)] ** zeros[g]
    threshold = _threshold(chances, tested)
    for g in range(count):
        since[g] = since[g] if chances[g] <= threshold else never
    return since


@kernel
def _threshold(chances: np.ndarray, tested: int) -> float:
    """Benjamini and Hochberg's: it falls until as many chances pass as it was set for."""
    passed, assumed, threshold = tested, -1, 0.0
    while passed != assumed:
        threshold, assumed, passed = FALSE_DISCOVERIES * passed / max(tested, 1), passed, 0
        for chance in chances:
            passed += chance <= threshold
    return threshold
