"""Dates whose year was mistyped."""

import numpy as np
import pandas as pd

from truecast.core.calendar import DAY, DAYS_A_YEAR
from truecast.ingest.observations import Observations
from truecast.ingest.reading import FindingKind, Report


def without_strays(seen: Observations, clock: np.ndarray, report: Report) -> np.ndarray:
    """The dates, with NaT for those not in use, once any far from all others are dropped."""
    used = seen.dates_in_use()
    dates = np.sort(pd.unique(clock[used]))
    first, last = _believable_span(dates)
    cells = seen.on(used & ((clock < first) | (clock > last)))
    first, last = _main_span(seen, clock, dates[(first <= dates) & (dates <= last)])
    cells = np.union1d(cells, _of_series_within(seen, used & ((clock < first) | (clock > last))))
    span = " to ".join(np.datetime_as_string([first, last], "D"))
    problem = f"Left out {{count}} dated far outside {span} ({{example}}). Correct the date."
    are_many = len(cells) > max(len(seen.y) / 3, 2)  # too many to tell which side is wrong
    kind: FindingKind = "unreadable_values" if are_many else "stray_dates"
    report.flag(kind, seen.drop(cells), problem, seen.example)
    if len(cells):
        used = seen.dates_in_use()
    return np.where(used, clock, np.datetime64("NaT", "us"))


def _believable_span(dates: np.ndarray) -> tuple[np.datetime64, np.datetime64]:
    """The first and last of sorted, distinct dates, less any few that lie far from the rest."""
    steps = np.diff(dates) / DAY
    if len(dates) < 4:  # too few to show what is usual, beyond a wrong century
        far, few = 100 * DAYS_A_YEAR, len(dates) - 2
    else:
        few = max(len(dates) // 50, min(3, len(dates) // 4))
        far = max(300, 30 * np.median(steps), 5 * steps[few:-few].max())
    breaks = np.flatnonzero(steps > far)
    first = max(breaks[breaks < few] + 1, default=0)
    last = min(breaks[breaks >= len(steps) - few], default=len(steps))
    return dates[first], dates[last]


def _main_span(
    seen: Observations, clock: np.ndarray, dates: np.ndarray
) -> tuple[np.datetime64, np.datetime64]:
    """Likewise, less whole stretches that lie years from the largest, or belong inside it."""
    steps = np.diff(dates) / DAY
    if len(dates) < 4:
        return dates[0], dates[-1]
    stretches = np.split(dates, np.flatnonzero(steps > max(300, 30 * np.median(steps))) + 1)
    main = max(stretches, key=len)
    # A season's trade, or a sparse log, also comes in stretches, but none has most of the dates.
    is_most = len(main) > 2 / 3 * len(dates)
    far = max(2 * DAYS_A_YEAR, 3 * np.ptp(main) / DAY) if is_most else 50 * DAYS_A_YEAR
    soon = np.datetime64("today") + 30 * DAY

    def is_stray(stretch: np.ndarray) -> bool:
        if max(stretch[0] - main[-1], main[0] - stretch[-1]) / DAY >= far:
            return True
        is_in_the_future = main[-1] < soon < stretch[0]
        return is_most and (is_in_the_future or _fills_a_hole(seen, clock, stretch, main))

    near = [stretch for stretch in stretches if stretch is main or not is_stray(stretch)]
    return near[0][0], near[-1][-1]


def _fills_a_hole(
    seen: Observations, clock: np.ndarray, stretch: np.ndarray, main: np.ndarray
) -> bool:
    """Whether its series lack just these dates in another year."""

    def series_between(first: np.datetime64, last: np.datetime64) -> np.ndarray:
        return seen.series[seen.on((first <= clock) & (clock <= last))]

    ends, span = (pd.DatetimeIndex(dates[[0, -1]]) for dates in (stretch, main))
    for year in range(span[0].year, span[1].year + 1):
        first, last = (ends + pd.DateOffset(years=year - ends[0].year)).values
        if main[0] < first and last < main[-1]:
            own, there = series_between(*ends.values), series_between(first, last)
            if not np.isin(own, there).any():
                return True
    return False


def _of_series_within(seen: Observations, outside: np.ndarray) -> np.ndarray:
    """The cells on these dates, unless their series lies there whole, in an age of its own."""
    cells = seen.on(outside)
    if not len(cells):
        return cells
    within = np.zeros(len(seen.ids) + 1, bool)
    within[seen.series[~outside[seen.date]]] = True
    return cells[within[seen.series[cells]]]
