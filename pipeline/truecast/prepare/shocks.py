"""Temporary shocks, such as a lockdown: a sudden departure from the year before, and a return.

A shock lasts from one to nine months, as a year of changed growth is a new level.
Data finer than weekly is judged by its weekly means.
"""

import numpy as np

from truecast.core.kernels import difference, extremes, kernel, largest, median, minus
from truecast.core.panel import Panel, Ragged
from truecast.prepare.outliers import nonzero_share, typical_change

ONSET = 5.0  # in typical changes of the growth on the year before
RETURN = 0.25  # of the shock's greatest depth
OWN_SHARE = 0.6  # of the difference between two years, which must be down to one of them
BEFORE, AFTER = 3, 2  # periods that show the level on either side


def without_shocks(y: Ragged, panel: Panel) -> Ragged:
    """The panel's filled values `y`, as they would have been.

    What coincides with a like shock in a known covariate is left for that to explain.
    """
    calendar, usual = panel.calendar, y.with_values(y.values.copy())
    if calendar.cycles:
        width = calendar.periods_a_week
        year = round(calendar.periods_a_year / width)
        _undo_each(usual.values, y.offsets, width, year)
        has_shock = y.with_values(usual.values != y.values).reduce(np.logical_or)
        for row in np.flatnonzero(has_shock).tolist():
            for x in (np.abs(x[row][: len(y[row])]) for x in panel.known.values()):
                _undo(plain := x.astype(float), width, year)
                usual[row][plain != x] = y[row][plain != x]
    return usual


@kernel
def _undo_each(values: np.ndarray, offsets: np.ndarray, width: int, year: int) -> None:
    for row in range(len(offsets) - 1):
        y = values[offsets[row] : offsets[row + 1]]
        # Among many zeros, a run of sales is the demand itself.
        if extremes(y)[0] >= 0 and nonzero_share(y) > 0.5:
            _undo(y, width, year)


@kernel
def _undo(y: np.ndarray, width: int, year: int) -> None:
    count = len(y) // width
    if year >= 4 and count >= year + 4 * BEFORE:
        blocks, shift = y[len(y) - count * width :], 0.02 * y.mean() + 1e-300  # for the log of 0
        z = np.empty(count)
        for k in range(count):
            z[k] = np.log(blocks[k * width : (k + 1) * width].mean() + shift)
        sizes = _sizes(z, year)
        for t in range(len(blocks) if largest(sizes) else 0):
            if sizes[t // width]:
                blocks[t] = max((blocks[t] + shift) * np.exp(-sizes[t // width]) - shift, 0.0)


@kernel
def _sizes(z: np.ndarray, year: int) -> np.ndarray:
    """Shocks are taken out of `z` as they are found, so that none is met again a year later."""
    sizes, shortest = np.zeros(len(z)), max(year // 12, 2)
    limit = max(ONSET * typical_change(difference(z, year)), 0.1)
    for start in range(year + BEFORE, len(z) - shortest - AFTER + 1):
        if abs(z[start] - z[start - year] - z[start - 2] + z[start - 2 - year]) <= limit:
            continue
        first, stop = start - BEFORE, min(start + 3 * year // 4 + AFTER, len(z))
        growth = minus(z[first:stop], z[first - year :])
        departures, usual = growth[BEFORE:], median(growth[:BEFORE])
        sign = np.sign(departures[0] - usual)
        for t in range(len(departures)):
            departures[t] = (departures[t] - usual) * sign
        length = _length(departures, limit, shortest)
        if length:
            earlier, later = _oddness(z, start, length, year)
            begins, sign = (start, sign) if later >= earlier else (start - year, -sign)
            if max(earlier, later) > OWN_SHARE * abs(departures[:length].mean()):
                for t in range(length):
                    z[begins + t] -= sign * departures[t]
                    sizes[begins + t] += sign * departures[t]
    return sizes


@kernel
def _length(departures: np.ndarray, limit: float, shortest: int) -> int:
    """Until the series is back where it was. It is 0 where that is too soon, or never."""
    if departures[0] > limit and extremes(departures[:shortest])[0] > limit / 2:
        for t in range(shortest, len(departures) - AFTER + 1):
            if largest(departures[t : t + AFTER]) < min(
                RETURN * extremes(departures[:t])[1], limit
            ):
                return t
    return 0


@kernel
def _oddness(z: np.ndarray, start: int, length: int, year: int) -> tuple[float, float]:
    """How unlike the median year these periods were, a year before and now.

    Between as many years of each kind, the flatter kind is the usual one.
    """
    starts = range((start - 1) % year + 1, len(z) - length, year)
    heights = np.zeros(len(starts) // 2 * 2 + 1)
    for k, each in enumerate(starts):
        heights[k] = z[each : each + length].mean() - (z[each - 1] + z[each + length]) / 2
    own, usual = (start - 1) // year, median(heights.copy())
    return abs(heights[own - 1] - usual), abs(heights[own] - usual)
