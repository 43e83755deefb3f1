"""Dates that do not belong: summaries, and periods that are only partly there."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.calendar import DAY, Calendar
from truecast.ingest.cells.days import MONTHS_IN, frequency_named
from truecast.ingest.cells.text import as_text, matches
from truecast.ingest.observations import Observations
from truecast.ingest.reading import Report

_RECENT = 7  # periods, so that a quiet weekday has its like among them


def drop_summaries(seen: Observations, report: Report) -> None:
    """Years among quarters, quarters among months and so on, as statistical offices list them."""
    if not pa.types.is_string(seen.written.type):
        return
    short = np.flatnonzero(pc.less(pc.binary_length(seen.written), 16).fill_null(False))
    text = pc.utf8_lower(as_text(seen.written.take(short)))
    if matches(text, r"[\d.]*").all():  # 1949 is January beside 1949.083
        return
    months = np.zeros(len(seen.written), int)  # in each date, by its form
    months[short] = [MONTHS_IN.get(frequency_named(t) or "", 0) for t in text.to_pylist()]
    if not np.ptp(months):
        return
    used = seen.dates_in_use(with_a_value=True)
    for length in np.unique(months[used & (months > 0)]):
        finer = np.unique(seen.dates.clock[used & (months < length)])
        if len(finer) > 2 and np.median(np.diff(finer) / DAY) < 25 * length:
            problem = "Left out {count} of a coarser frequency than the rest ({example})."
            report.flag("skipped_rows", seen.drop(seen.on(months >= length)), problem, seen.example)
            return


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
        before = (dates.values[firsts] - calendar.beginnings(distinct).values) / DAY
        after = (calendar.beginnings(distinct + 1).values - dates.values[lasts]) / DAY
        length = np.diff(calendar.beginnings(edges[0] + np.arange(2)).values)[0] / DAY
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
