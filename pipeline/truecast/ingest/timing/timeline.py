"""The calendar of a set of observations, and the period of each of their dates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.core.wording import counted, quoted
from truecast.ingest.cells.days import frequency_named
from truecast.ingest.cells.text import as_text
from truecast.ingest.observations import Observations
from truecast.ingest.reading import Report
from truecast.ingest.timing import edges, zones
from truecast.ingest.timing.frequency import anchored, infer_calendar, named_calendar
from truecast.ingest.timing.strays import without_strays

_MINUTE = np.timedelta64(1, "m")
_SAMPLE_SERIES, _SAMPLE_CELLS = 200, 200_000


@dataclass(frozen=True)
class Timeline:
    calendar: Calendar
    clock: np.ndarray  # each distinct date: in UTC if the calendar has a zone, and NaT if unused
    periods: np.ndarray  # of each distinct date
    is_irregular: bool  # the dates keep to no calendar of their own, as those of a log


def find_timeline(seen: Observations, settings: ReadSettings, report: Report) -> Timeline:
    """Also drops the observations whose dates do not belong."""
    if seen.dates.are_steps:
        return _counted(seen, settings, report)
    zone = zones.zone_for(seen.dates, settings.timezone)
    edges.drop_summaries(seen, report)
    clock = without_strays(seen, zones.wall_clock(seen.dates, zone), report)
    dates = _distinct(clock)
    own = infer_calendar(dates, _steps(seen, clock, dates)) if len(dates) > 1 else None
    freq = settings.freq or (_frequency_of_one(seen, clock) if len(dates) == 1 else None)
    calendar, is_coarser = _choose(own, dates, freq)

    if calendar.unit == "minute" and (zone := zone or zones.zone_of(seen.dates)):
        clock = zones.elapsed(seen, ~np.isnat(clock), zone, report)
        if is_coarser:
            phase = -zones.minutes_ahead(zone, dates[-1]) % calendar.stride
        else:
            phase = anchored("minute", calendar.stride, _distinct(clock)).phase
        calendar = replace(calendar, phase=phase, timezone=zone)
        own = own and anchored(own.unit, own.stride, _distinct(clock))

    used, periods = ~np.isnat(clock), np.zeros(len(clock), np.int32)
    stamps = pd.DatetimeIndex(clock[used])
    periods[used] = calendar.periods(stamps) if is_coarser else _snapped(stamps, calendar, report)
    if is_coarser and settings.combine == "sum":
        partial = edges.partial_periods(
            _distinct(clock[seen.dates_in_use(with_a_value=True)]), calendar, own
        )
    else:
        partial = edges.period_to_date(seen, calendar, periods)
    report.judged["which periods are only partly there"] = partial
    for period in partial:
        problem = (
            f"Left out the period of {calendar.name(period)}, which is only partly there: "
            "{count} ({example})."
        )
        report.flag("skipped_rows", seen.drop(seen.on(periods == period)), problem, seen.example)
    report.note("frequency", str(calendar))
    return Timeline(calendar, clock, periods, is_irregular=own is None and len(dates) > 1)


def _counted(seen: Observations, settings: ReadSettings, report: Report) -> Timeline:
    if settings.freq or settings.holidays or settings.events:
        raise InputError(
            "The times are numbered steps, and --freq, --holidays and events need dates. "
            "Leave those out, or give the file dates such as 2024-01-31."
        )
    clock = np.where(seen.dates_in_use(), seen.dates.clock, np.datetime64("NaT", "us"))
    steps = Calendar("step").periods(_distinct(clock))
    stride = max(int(np.gcd.reduce(np.diff(steps))), 1)
    calendar = Calendar("step", stride, int(steps[0]) % stride)
    report.note("frequency", str(calendar))
    periods = np.where(np.isnat(clock), 0, calendar.periods(pd.DatetimeIndex(clock)))
    return Timeline(calendar, clock, periods.astype(np.int32), is_irregular=False)


def _distinct(clock: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.sort(pd.unique(clock[~np.isnat(clock)])))


def _steps(seen: Observations, clock: np.ndarray, dates: pd.DatetimeIndex) -> np.ndarray:
    """Minutes between dates: within a series where those agree, as series may differ in weekday."""
    cells = np.flatnonzero((seen.series >= 0) & (seen.series < _SAMPLE_SERIES))[:_SAMPLE_CELLS]
    rows = pd.DataFrame({"series": seen.series[cells], "clock": clock[seen.date[cells]]})
    own = rows.drop_duplicates().sort_values("clock").groupby("series").clock.diff().dropna()
    steps = own.to_numpy() / _MINUTE
    if len(steps) >= 10 and np.mean(abs(steps / np.median(steps) - 1) < 0.12) > 0.9:
        return steps
    return np.diff(dates.values) / _MINUTE


def _frequency_of_one(seen: Observations, clock: np.ndarray) -> str:
    written = as_text(seen.written.filter(~np.isnat(clock)))[0].as_py()
    if freq := frequency_named(written.lower()):
        return freq
    raise InputError(
        f"There is only one date, {quoted(written)}, which does not show a frequency. "
        "Give it with --freq, such as --freq MS or --freq D."
    )


def _choose(
    own: Calendar | None, dates: pd.DatetimeIndex, freq: str | None
) -> tuple[Calendar, bool]:
    """The calendar, and whether it gathers several dates in a period."""
    if freq is None:
        if own is None:
            raise InputError(
                "The dates keep to no regular step of a minute or more, as in a transaction log. "
                "Choose a frequency and how to gather rows into it, such as --freq D --combine "
                "sum, or --combine count for the number of rows."
            )
        return own, False
    named = named_calendar(freq)
    if own and (own.unit, own.stride) == (named.unit, named.stride):
        ends_there = named.closing and own.phase == named.phase and not own.fiscal
        return replace(own, closing=own.closing or ends_there), False
    fitted = anchored(named.unit, named.stride, dates)
    fits = (fitted.dates(fitted.periods(dates)) == dates).all()
    return (fitted, False) if fits else (named, True)


def _snapped(dates: pd.DatetimeIndex, calendar: Calendar, report: Report) -> np.ndarray:
    """The nearest period to each date or the one it falls in, whichever keeps more dates apart."""
    within = calendar.periods(dates)
    if not (moved := int((calendar.dates(within).values != dates.values).sum())):
        return within
    report.note("dates moved", f"{counted(moved, 'date')}, onto the calendar")
    distances = [abs(calendar.dates(within + shift).values - dates.values) for shift in (-1, 0, 1)]
    nearest = within + np.argmin(distances, axis=0) - 1
    choices = (nearest, within) if calendar.unit == "minute" else (within, nearest)
    return max(choices, key=lambda periods: len(pd.unique(periods)))
