"""The stretches of time that `total_over` asks for, and the actuals so far of a running one."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.core.settings.forecasting import horizon_of, parse_span
from truecast.prepare.closures import find_closures
from truecast.prepare.dates import Dates
from truecast.prepare.history import prepare_history


class Span(NamedTuple):
    """In steps. A calendar period that has begun starts before step 1."""

    first: int
    last: int
    period: str | None = None

    @property
    def steps(self) -> tuple[int, int]:
        """Those that are yet to come."""
        return max(self.first, 1), self.last


def spans_at(cutoff: int, calendar: Calendar, settings: ForecastSettings) -> list[Span]:
    """Those that end within the horizon."""
    horizon = horizon_of(calendar, settings)
    asked = [
        span for text in settings.total_over for span in _spans(text, cutoff, calendar, horizon)
    ]
    return distinct([span for span in asked if span.last <= horizon])


def distinct(spans: list[Span]) -> list[Span]:
    """Of those with the same steps, a calendar period is kept."""
    named_last = sorted(spans, key=lambda span: span.period or "")
    return sorted({span[:2]: span for span in named_last}.values())


def check_spans(cutoff: int, calendar: Calendar, settings: ForecastSettings) -> None:
    horizon = horizon_of(calendar, settings)
    for text in settings.total_over:
        if (span := _spans(text, cutoff, calendar, horizon)[0]).last > horizon:
            enough = calendar.most_periods_in(span.period) if span.period else span.last
            raise InputError(
                f"--total-over {text} is past the horizon of {horizon}. Add --horizon {enough}."
            )


def _spans(text: str, cutoff: int, calendar: Calendar, horizon: int) -> list[Span]:
    period, steps = parse_span(text)
    if not period:
        return [Span(steps[0], steps[-1])]
    if not (longest := calendar.most_periods_in(period)):
        raise InputError(f"--total-over {text} does not suit data whose frequency is {calendar}.")
    dates = Dates(calendar, cutoff - longest, 2 * longest + horizon + 2, {})
    firsts = np.flatnonzero(np.diff(dates.number_of(period))) + 1 - longest
    return [Span(a, b - 1, period) for a, b in pairwise(firsts.tolist()) if b > 1]


def so_far(panel: Panel, rows: np.ndarray, cutoff: int, span: Span, fill: bool) -> np.ndarray:
    """Each series' sum over the part of the span that has passed. `fill` estimates its gaps."""
    width = max(1 - span.first, 0)
    values = panel.after(rows, cutoff - width, width)
    has_begun = cutoff + 1 - width + np.arange(width) >= panel.starts[rows, None]
    if fill and len(gapped := np.flatnonzero((np.isnan(values) & has_begun).any(axis=1))):
        own, ends = rows[gapped], np.minimum(panel.ends[rows[gapped]], cutoff)
        part = panel.between(own, panel.starts[own], ends).with_covariates_at(cutoff)
        part, settings = part.extended(cutoff - ends, np.nan), ForecastSettings.of({"horizon": 1})
        history = prepare_history(part, np.arange(len(part)), None, settings)
        history = history.longer or history
        fills = history.y.with_values(history.y.values * ~find_closures(history.panel, 1)[0])
        values[gapped] = np.where(np.isnan(values[gapped]), fills.tail(width), values[gapped])
    return np.nansum(values, axis=1)
