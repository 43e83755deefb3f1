"""What a model is shown: series as they stood at a cutoff, made ready to forecast."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pkgutil import resolve_name

import numpy as np

from truecast.core.calendar import Calendar
from truecast.core.panel import Panel, Ragged
from truecast.core.settings import ForecastSettings
from truecast.core.settings.forecasting import horizon_of
from truecast.prepare import profile
from truecast.prepare.bounds import Bounds
from truecast.prepare.closures import find_closures
from truecast.prepare.events import Effect, is_event, smooth_events
from truecast.prepare.outliers import clean_outliers, odd_ends
from truecast.prepare.shocks import without_shocks
from truecast.prepare.stationarity import Stationarity
from truecast.prepare.transform import prefers_log, to_working

MOST_POINTS = 40_000
_GAP_FILLERS = {
    "ridge": "truecast.prepare.gaps:fill_gaps",
    "kalman": "truecast.prepare.kalman:fill_gaps",
}


@dataclass(frozen=True)
class History:
    """Arrays have a row for each series, and each is forecast from its own last value."""

    panel: Panel  # as given, gaps and all
    y: Ragged  # with gaps, closed periods and listed events filled in
    is_filled: Ragged
    effect: Effect  # what was taken out of `y`, to be put back into its forecast
    tiers: np.ndarray
    ages: np.ndarray  # periods since the first value, even where `y` holds fewer
    bounds: Bounds  # those that the user gave
    longer: History | None = None  # the same series over several years, where `y` holds fewer
    last_values: np.ndarray | None = None  # as they were, where odd ones in `y` are replaced

    def __len__(self) -> int:
        return len(self.panel)

    def take(self, rows: np.ndarray) -> History:
        return replace(
            self,
            panel=self.panel.take(rows),
            y=self.y.take(rows),
            is_filled=self.is_filled.take(rows),
            effect=self.effect.take(rows),
            tiers=self.tiers[rows],
            ages=self.ages[rows],
            longer=self.longer and self.longer.take(rows),
            last_values=None if self.last_values is None else self.last_values[rows],
        )

    def without_odd_ends(self) -> History:
        """One odd last value is no evidence of a new level, until a second follows it."""
        y, lasts = self.y.with_values(self.y.values.copy()), self.y.offsets[1:] - 1
        odd = odd_ends(self.y, self.season)
        y.values[lasts[odd.rows]] = odd.expected
        return replace(self, y=y, last_values=self.y.values[lasts])

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a forecast: series by steps."""
        return self.effect.lift.shape

    @property
    def horizon(self) -> int:
        return self.shape[1]

    @property
    def season(self) -> int:
        return self.panel.calendar.season

    @cached_property
    def unshocked(self) -> Ragged:
        return without_shocks(self.y, self.panel)

    @cached_property
    def is_shock(self) -> Ragged:
        return self.y.with_values(self.unshocked.values != self.y.values)

    @cached_property
    def cleaned(self) -> Ragged:
        """`y` without its temporary shocks and one-off outliers."""
        return clean_outliers(self.unshocked, self.season)

    @cached_property
    def is_log(self) -> np.ndarray:
        return prefers_log(self.cleaned) & (self.lowest > 0)

    @cached_property
    def working(self) -> Ragged:
        """`cleaned` on the scale that the log check chose."""
        return self.y.with_values(to_working(self.cleaned.values, self.y.spread(self.is_log)))

    @cached_property
    def stationarity(self) -> Stationarity:
        return Stationarity.of(self.working, self.season)

    @cached_property
    def lowest(self) -> np.ndarray:
        return self.y.reduce(np.minimum)

    @cached_property
    def floor(self) -> np.ndarray:
        return self.bounds.floors(self.panel.y)

    @cached_property
    def idle_periods(self) -> np.ndarray:
        """The length of the run of zeros that a series ends on, if that is no chance. Or 0."""
        return profile.idle_periods(self.y)

    @cached_property
    def is_sparse(self) -> np.ndarray:
        return profile.are_sparse(self.y, self.season)

    @cached_property
    def is_count(self) -> np.ndarray:
        return profile.are_counts(self.panel.y)


def window_of(calendar: Calendar, settings: ForecastSettings) -> int:
    """By default four years of days or nine weeks of hours: further back only costs time."""
    horizon = horizon_of(calendar, settings)
    return settings.window or max(1500, 20 * horizon, 9 * calendar.periods_a_week)


def years_of(calendar: Calendar, settings: ForecastSettings) -> int:
    """The window of the models that learn the year, which data finer than daily needs more for."""
    years = min(round(4.1 * calendar.periods_a_year), MOST_POINTS)
    return settings.window or max(years, window_of(calendar, settings))


def prepare_history(
    panel: Panel,
    rows: np.ndarray,
    cutoff: int | None,
    settings: ForecastSettings,
    ages: np.ndarray | None = None,
) -> History:
    """The series in `rows` as of `cutoff`, or else as of their ends.

    `ages` shows them as younger than they are.
    """
    calendar, horizon = panel.calendar, horizon_of(panel.calendar, settings)
    ends = panel.ends[rows] if cutoff is None else np.full(len(rows), cutoff)
    ages = ends - panel.starts[rows] + 1 if ages is None else ages
    seen = _latest(panel, rows, ends, np.minimum(ages, years_of(calendar, settings)))
    seen = seen if cutoff is None else seen.with_covariates_at(cutoff)
    was_closed, will_close = find_closures(seen, horizon)
    opened = replace(seen, y=seen.y.with_values(np.where(was_closed, np.nan, seen.y.values)))
    fill = partial(resolve_name(_GAP_FILLERS[settings.gap_filler]), season=calendar.season)
    ordinary, y, effect = smooth_events(opened, horizon, settings.event_effects, fill)
    known = {
        name: x.padded(y.lengths + horizon) for name, x in seen.known.items() if not is_event(name)
    }
    history = History(
        panel=replace(seen, known=known),
        y=y,
        is_filled=y.with_values(np.isnan(ordinary.values)),
        effect=effect.then(Effect.closing(will_close)),
        tiers=profile.assign_tiers(panel, rows, ages, settings.tier_bounds),
        ages=ages,
        bounds=Bounds(settings.floor, settings.cap),
    )
    return _within(history, window_of(calendar, settings))


def _within(history: History, window: int) -> History:
    panel, everyone = history.panel, np.arange(len(history))
    if history.y.lengths.max() <= window:
        return history
    recent = _latest(panel, everyone, panel.ends, np.minimum(history.y.lengths, window))
    y, is_filled = (
        x.cut(everyone, recent.starts - panel.starts, recent.y.lengths)
        for x in (history.y, history.is_filled)
    )
    return replace(history, panel=recent, y=y, is_filled=is_filled, longer=history)


def _latest(panel: Panel, rows: np.ndarray, ends: np.ndarray, lengths: np.ndarray) -> Panel:
    """So many periods up to each end, less any gap that they would begin with."""
    starts = ends - lengths + 1
    while (in_gap := np.isnan(panel.values_at(rows, starts))).any():
        starts = starts + in_gap
    return panel.between(rows, starts, ends)
