"""What the calendar models share: forecasts from origins inside the history."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from truecast.core.calendar import Calendar
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.history import History
from truecast.tables import LEVELS


class Targets(NamedTuple):
    """Values to forecast. Origins are positions in their series."""

    rows: np.ndarray
    origins: np.ndarray
    steps: np.ndarray

    def where(self, kept: np.ndarray) -> Targets:
        return Targets(*(part[kept] for part in self))


class CalendarModel(Model):
    """It gives NaN for a series that is too young, is constant or has stopped selling."""

    fewest_a_year: ClassVar[int]  # periods

    @property
    def prior_weight(self) -> float:
        """In the ensemble, beside the usual 1."""
        return 1.0

    def can_afford(self, lengths: np.ndarray, calendar: Calendar) -> bool:
        """Whether series of these lengths are few enough for the default ensemble to run it."""
        return True

    def suits(self, sample: History) -> bool:
        """Whether there is enough to learn from."""
        return bool(sample.y.lengths.max() >= 2 * warm_up(sample))

    def learn(self, sample: History) -> CalendarModel:
        """Raises ValueError where there is too little to learn from."""
        if sample.panel.calendar.periods_a_year < self.fewest_a_year:
            raise ValueError(f"it needs at least {self.fewest_a_year} periods a year")
        if not self.suits(sample):
            raise ValueError("it needs a longer history")
        with np.errstate(all="ignore"):
            return self._learn(self._view(sample))

    def predict(self, history: History) -> Forecast:
        rows, steps = np.divmod(np.arange(len(history) * history.horizon), history.horizon)
        values = self.hindcast(history, Targets(rows, 0 * rows, steps + 1))
        values[history.idle_periods[rows] > 0] = np.nan
        return QuantileForecast(values=values.reshape(*history.shape, -1))

    def hindcast(self, history: History, targets: Targets) -> np.ndarray:
        """Quantiles for targets whose origins count from the series' ends, which are 0."""
        view, quantiles = self._view(history), np.full((len(targets.rows), len(LEVELS)), np.nan)
        targets = targets._replace(origins=targets.origins + view.y.lengths[targets.rows] - 1)
        varies = view.lowest < view.y.reduce(np.maximum)
        is_ready = (targets.origins >= warm_up(view) - 1) & varies[targets.rows]
        places = view.y.offsets[targets.rows] + targets.origins.clip(0)
        if (is_ready := is_ready & ~view.is_shock.values[places]).any():
            with np.errstate(all="ignore"):
                quantiles[is_ready] = self._quantiles(view, targets.where(is_ready))
        quantiles[~np.isfinite(quantiles).all(axis=1)] = np.nan
        return quantiles

    def _view(self, history: History) -> History:
        return history

    @abstractmethod
    def _learn(self, sample: History) -> CalendarModel: ...

    @abstractmethod
    def _quantiles(self, history: History, targets: Targets) -> np.ndarray:
        """A target that lies within the history must be forecast out of sample."""


def warm_up(history: History) -> int:
    """The periods that a series needs before it is forecast: two weeks, or eight longer ones."""
    week = history.panel.calendar.periods_a_week
    return 2 * week if week > 1 else 8
