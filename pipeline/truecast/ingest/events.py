"""Public holidays and the user's own events, as covariates that are known far ahead."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from truecast.core.calendar import DAY, Calendar
from truecast.core.errors import InputError
from truecast.core.panel import Panel, Ragged, offsets_of, ranges
from truecast.core.settings import ReadSettings
from truecast.core.settings.forecasting import MAX_HORIZON, horizon_of
from truecast.core.wording import listed, quoted
from truecast.ingest.public_holidays import holidays_in

_SPARE_VALUES = 5_000_000  # what reaching further than the horizon may cost, over all series
_LAST_DAY = pd.DatetimeIndex(["2200-01-01"])


def with_events(panel: Panel, settings: ReadSettings) -> Panel:
    if not settings.holidays and not settings.events:
        return panel
    lengths = panel.y.lengths + _reach(panel, settings)
    first = int(panel.starts.min())
    span = _Span(panel.calendar, np.arange(first, (panel.starts + lengths).max()))
    positions = ranges(panel.starts - first, lengths)
    columns, holidays = {}, _holidays(panel, settings, span.years)
    if settings.holidays:
        days = np.array([day for days in holidays.values() for day in days], "M8[D]")
        columns["holiday"] = span.count(days)[positions]
    for name, event in settings.events.items():
        if not event.get("dates") or set(event) - {"dates", "series"}:
            raise InputError(f"The event {quoted(name)} takes `dates` and, optionally, `series`.")
        days = np.concatenate([_days(str(text), span.years) for text in _several(event["dates"])])
        touched = np.repeat(_touched(panel, name, event), lengths)
        columns[f"event:{name}"] = span.count(days).clip(max=1)[positions] * touched
    known = {name: Ragged(values, offsets_of(lengths)) for name, values in columns.items()}
    return replace(panel, known=panel.known | known, holidays=holidays)


def _reach(panel: Panel, settings: ReadSettings) -> int:
    """Periods past each series' end: the horizon at least, and far more where that is cheap."""
    room = int(panel.calendar.periods(_LAST_DAY)[0] - panel.ends.max())
    spare = min(_SPARE_VALUES // len(panel), MAX_HORIZON, room)
    return max(spare, 2 * horizon_of(panel.calendar, settings))


class _Span:
    """Consecutive periods, as the local days that they cover."""

    def __init__(self, calendar: Calendar, periods: np.ndarray) -> None:
        def days(dates: pd.DatetimeIndex) -> np.ndarray:
            return dates.tz_localize(None).values.astype("M8[D]")

        self._firsts = days(calendar.beginnings(periods))
        unit, stride = calendar.unit, calendar.stride
        is_one_day = unit == "minute" or (unit, stride) == ("business_day", 1)
        self._ends = self._firsts + DAY if is_one_day else days(calendar.beginnings(periods + 1))
        first, last = (int(str(day)[:-6]) for day in (self._firsts[0], self._ends[-1]))
        self.years = range(max(first - 1, 1), min(last, 9998) + 1)

    def count(self, days: np.ndarray) -> np.ndarray:
        """How many of the days fall in each period."""
        before_end, before_first = np.searchsorted(np.unique(days), [self._ends, self._firsts])
        return (before_end - before_first).astype(float)


def _holidays(panel: Panel, settings: ReadSettings, years: range) -> dict[str, list[int]]:
    days: dict[str, set[int]] = {}
    needed = panel.calendar.dates(
        panel.ends.max(keepdims=True) + horizon_of(panel.calendar, settings)
    )[0].year
    for place in settings.holidays:
        found, last_year = holidays_in(place, years)
        if last_year < needed:
            raise InputError(
                f"The holidays of {quoted(place)} are not known for {last_year + 1}, and the "
                f"forecasts reach {needed}. Shorten --horizon, upgrade the holidays package, or "
                "give the dates as events."
            )
        for day, name in found:
            days.setdefault(name, set()).add(int(np.datetime64(day, "D").astype(int)))
    return {name: sorted(each) for name, each in days.items()}


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _days(text: str, years: range) -> np.ndarray:
    """The days of 2024-03-01, of 2024-03-01..2024-03-07, or of 12-24..12-26 in every year."""
    day = r"(?:\d{4}-)?\d\d-\d\d"
    try:
        if not (found := re.fullmatch(rf"({day})(?: ?\.\. ?({day}))?", text.strip())):
            raise ValueError(text)
        first, last = found[1], found[2] or found[1]
        spans = [(first, last)]
        if len(first) == len(last) == len("12-25"):
            spans = [(f"{y:04}-{first}", f"{y + (last < first):04}-{last}") for y in years]
        days = [np.arange(np.datetime64(a, "D"), np.datetime64(b, "D") + DAY) for a, b in spans]
        if len(first) != len(last) or not len(days[0]):
            raise ValueError(text)
    except ValueError:
        raise InputError(
            f"{quoted(text)} is not a date of an event. Write 2024-03-01, a range such as "
            "2024-03-01..2024-03-07, or 12-25 for every year."
        ) from None
    return np.concatenate(days)


def _touched(panel: Panel, name: str, event: dict[str, Any]) -> np.ndarray:
    if "series" not in event:
        return np.ones(len(panel), bool)
    ids, wanted = pd.Index(panel.ids), pd.Index([*map(str, _several(event["series"]))])
    if len(unknown := wanted.difference(ids)):
        raise InputError(
            f"The event {quoted(name)} names {listed(unknown)}, but the series have ids such as "
            f"{listed(panel.ids[:3])}."
        )
    return ids.isin(wanted)
