"""What a model is shown: series as they stood at a cutoff, made ready to forecast."""

from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name

import numpy as np
from propcache import cached_property  # before Python 3.12, functools' makes threads queue

from truecast.core.calendar import Calendar
from truecast.core.panel import Panel, Ragged
from truecast.core.settings import ForecastSettings
from truecast.prepare import profile
from truecast.prepare.events import Effect, is_event, smooth_events
from truecast.prepare.outliers import clean_outliers
from truecast.prepare.stationarity import Stationarity
from truecast.prepare.transform import prefers_log, to_working

_GAP_FILLERS = {
    "ridge": "truecast.prepare.gaps:fill_gaps",
    "kalman": "truecast.prepare.kalman:fill_gaps",
}


@dataclass(frozen=True)
class History:
    """Arrays have a row for each series, and each is forecast from its own last value."""

    panel: Panel  # as given, gaps and all
    y: Ragged  # with gaps filled and listed events smoothed out
    effect: Effect  # what was taken out of `y`, to be put back into its forecast
    tiers: np.ndarray
    ages: np.ndarray  # periods since the first value, even where `y` holds fewer

    def __len__(self) -> int:
        return len(self.panel)

    def take(self, rows: np.ndarray) -> "History":
        return replace(
            self,
            panel=self.panel.take(rows),
            y=self.y.take(rows),
            effect=self.effect.take(rows),
            tiers=self.tiers[rows],
            ages=self.ages[rows],
        )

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
    def cleaned(self) -> Ragged:
        """`y` without its one-off outliers."""
        return clean_outliers(self.y, self.season)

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
        """Zero for a series that never went below it."""
        return np.where(self.panel.y.reduce(np.fmin) >= 0, 0.0, -np.inf)

    @cached_property
    def is_sparse(self) -> np.ndarray:
        return profile.are_sparse(self.y, self.season)

    @cached_property
    def is_count(self) -> np.ndarray:
        return profile.are_counts(self.panel.y)


def horizon_of(calendar: Calendar, settings: ForecastSettings) -> int:
    return settings.horizon or calendar.default_horizon


def window_of(calendar: Calendar, settings: ForecastSettings) -> int:
    """By default four years of days or nine weeks of hours: further back only costs time."""
    week = calendar.cycles[1] if len(calendar.cycles) > 2 else 0
    return settings.window or max(1500, 20 * horizon_of(calendar, settings), round(9 * week))


def prepare_history(
    panel: Panel,
    rows: np.ndarray,
    cutoff: int | None,
    settings: ForecastSettings,
    ages: np.ndarray | None = None,
) -> History:
    """The series in `rows` as of `cutoff`, where each has a value, or else as of their ends.

    `ages` shows them as younger than they are.
    """
    horizon, window = horizon_of(panel.calendar, settings), window_of(panel.calendar, settings)
    ends = panel.ends[rows] if cutoff is None else np.full(len(rows), cutoff)
    ages = ends - panel.starts[rows] + 1 if ages is None else ages
    starts = ends - np.minimum(ages, window) + 1
    while (in_gap := np.isnan(panel.values_at(rows, starts))).any():
        starts = starts + in_gap
    seen = panel.between(rows, starts, ends)
    seen = seen if cutoff is None else seen.with_covariates_at(cutoff)
    fill = partial(resolve_name(_GAP_FILLERS[settings.gap_filler]), season=panel.calendar.season)
    y, effect = smooth_events(seen, horizon, settings.event_effects, fill)
    known = {
        name: x.padded(y.lengths + horizon) for name, x in seen.known.items() if not is_event(name)
    }
    return History(
        panel=replace(seen, known=known),
        y=y,
        effect=effect,
        tiers=profile.assign_tiers(panel, rows, ages, settings.tier_bounds),
        ages=ages,
    )
