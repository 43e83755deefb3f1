"""Dates at either end that do not belong: typing slips, and periods that are only partly there."""

import numpy as np
import pandas as pd

from truecast.calendar import Calendar
from truecast.ingest.observations import Observations
from truecast.ingest.report import Report

_DAY = np.timedelta64(1, "D")
_RECENT = 7  # periods, so that a quiet weekday has its like among them


def without_strays(seen: Observations, clock: np.ndarray, report: Report) -> np.ndarray:
    """The dates, with NaT for those not in use, once any far from all others are dropped."""
    used = seen.dates_in_use()
    first, last = _believable_span(np.sort(pd.unique(clock[used])))
    stray = used & ((clock < first) | (clock > last))
    span = " to ".join(np.datetime_as_string([first, last], "D"))
    problem = f"Left out {{count}} dated far outside {span} ({{example}}). Correct the date."
    report.flag("stray_dates", seen.drop(seen.on(stray)), problem, seen.example)
    return np.where(used & ~stray, clock, np.datetime64("NaT"))


def _believable_span(dates: np.ndarray) -> tuple[np.datetime64, np.datetime64]:
    """The first and last of sorted, distinct dates, less any few that lie far from the rest."""
    steps = np.diff(dates) / _DAY
    if len(dates) < 4:  # too few to show what is usual, beyond a wrong century
        far, few = 36_500.0, len(dates) - 2
    else:
        few = max(len(dates) // 50, min(3, len(dates) // 4))
        far = max(300, 30 * np.median(steps), 5 * steps[few:-few].max())
    breaks = np.flatnonzero(steps > far)
    first = max(breaks[breaks < few] + 1, default=0)
    last = min(breaks[breaks >= len(steps) - few], default=len(steps))
    return dates[first], dates[last]


def partial_periods(
    dates: pd.DatetimeIndex, calendar: Calendar, feed: Calendar | None
) -> list[int]:
    """The first and the last period, if sorted dates cover only part of them.

    `feed` is the finer calendar that the dates keep to, if any.
    """
    periods = calendar.periods(dates)
    edges = periods[[0, -1]]
    if feed and len(dates) > 0.9 * np.ptp(own := feed.periods(dates)):
        partial = calendar.periods(feed.dates(own[[0, -1]] + [-1, 1])) == edges
    else:  # a log is silent for a while in every period, so look for an unusual silence
        distinct, firsts = np.unique(periods, return_index=True)
        lasts = np.append(firsts[1:], len(periods)) - 1
        before = (dates.values[firsts] - calendar.beginnings(distinct).values) / _DAY
        after = (calendar.beginnings(distinct + 1).values - dates.values[lasts]) / _DAY
        length = np.diff(calendar.beginnings(edges[0] + np.arange(2)).values)[0] / _DAY
        usual = [np.quantile(s, 0.9) if len(s) else length for s in (before[1:], after[:-1])]
        partial = np.array([before[0], after[-1]]) > 1.25 * np.array(usual) + 0.04 * length
    return edges[partial].tolist() if np.ptp(edges) >= partial.sum() else []


def period_to_date(seen: Observations, calendar: Calendar, periods: np.ndarray) -> list[int]:
    """The last period, if today falls in it and its total is far below those just before."""
    last = int(periods[seen.dates_in_use(with_a_value=True)].max())
    today = pd.DatetimeIndex([pd.Timestamp.now()])
    if calendar.unit == "minute" or calendar.periods(today)[0] != last:
        return []
    cells = seen.on((last - _RECENT <= periods) & (periods <= last))
    ages = last - periods[seen.date[cells]]
    totals = np.bincount(ages, np.nan_to_num(seen.y[cells]), _RECENT + 1)
    return [last] if 0 <= totals[0] < 0.8 * totals[1:].min() else []
