"""What the calendar models share: their scale, and forecasts from origins inside the history."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from truecast.core.calendar import Calendar
from truecast.core.kernels import kernel
from truecast.core.panel import Ragged
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.history import History
from truecast.tables import LEVELS

WIDTH = 0.6  # of the scale's straight part around zero, beside the series' mean
MARGIN = 0.02  # in log likelihood a value, which another centre must gain
RARE = 0.1  # where values near zero are rarer than this, a zero is taken for an outage


class Targets(NamedTuple):
    """Values to forecast. Origins are positions in their series."""

    rows: np.ndarray
    origins: np.ndarray
    steps: np.ndarray

    def where(self, kept: np.ndarray) -> "Targets":
        return Targets(*(part[kept] for part in self))


class CalendarModel(Model):
    """It gives NaN for a series that is too young, is constant or has stopped selling."""

    fewest_a_year: ClassVar[int] = 24  # periods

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

    def learn(self, sample: History) -> "CalendarModel":
        """Raises ValueError where there is too little to learn from."""
        if max(sample.panel.calendar.cycles, default=0) < self.fewest_a_year:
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
    def _learn(self, sample: History) -> "CalendarModel": ...

    @abstractmethod
    def _quantiles(self, history: History, targets: Targets) -> np.ndarray:
        """A target that lies within the history must be forecast out of sample."""


def warm_up(history: History) -> int:
    """The periods that a series needs before it is forecast: two weeks, or eight longer ones."""
    cycles = history.panel.calendar.cycles
    return 2 * round(cycles[-2]) if len(cycles) > 1 else 8


@dataclass(frozen=True)
class Arcsinh:
    """A scale that is straight near a centre and logarithmic far from it, for each series."""

    centres: np.ndarray
    widths: np.ndarray
    values: Ragged  # NaN where there is nothing to learn from

    @classmethod
    def of(cls, history: History, widening: float = 1.0) -> Self:
        """`widening` stretches the straight part, where that does not lie around zero."""
        y = history.y
        means = y.reduce(np.add) / y.lengths
        deviations = y.with_values(np.abs(y.values - y.spread(means))).reduce(np.add) / y.lengths
        is_signed = history.lowest < 0
        options = [(np.where(is_signed, np.nan, 0), WIDTH * means)]
        # Hourly prices spike both ways. A day's deep dip is mostly a holiday, which logs show best.
        middles = np.where(is_signed | (len(history.panel.calendar.cycles) > 2), means, np.nan)
        options += [(middles, deviations), (middles - deviations, deviations)]
        centres, widths = _likeliest(y.values, y.offsets, np.array(options), warm_up(history) // 2)
        widths[centres != 0] *= widening
        widths[widths <= 0] = 1
        lows = y.with_values(y.values < y.spread(means / 4)).reduce(np.add)
        has_outages = ~is_signed & (lows < RARE * y.lengths) & ~history.is_count
        is_outage = (y.values == 0) & y.spread(has_outages)
        values = np.arcsinh((y.values - y.spread(centres)) / y.spread(widths))
        values[history.is_filled.values | is_outage | history.is_shock.values] = np.nan
        return cls(centres, widths, y.with_values(values))

    def restore(self, quantiles: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.centres[rows, None] + self.widths[rows, None] * np.sinh(quantiles)


@kernel
def _likeliest(
    values: np.ndarray, offsets: np.ndarray, options: np.ndarray, lag: int
) -> np.ndarray:
    """The best centre and width, by the Laplace likelihood of the changes over this lag."""
    chosen = np.empty((2, len(offsets) - 1))
    for row in range(len(offsets) - 1):
        y, costs = values[offsets[row] : offsets[row + 1]], np.full(len(options), np.inf)
        for k in range(len(options)):
            centre, width = options[k, 0, row], options[k, 1, row]
            total, slopes, count = 0.0, 0.0, 0
            for t in range(lag, 0 if np.isnan(centre) else len(y), 1 + len(y) // 2000 * 10):
                slope = np.sqrt(width**2 + ((y[t] + y[t - lag]) / 2 - centre) ** 2)
                total += abs(y[t] - y[t - lag]) / slope
                slopes += np.log(slope)
                count += 1
            if count:
                costs[k] = np.log(total) + slopes / count + MARGIN * (k > 0)
        chosen[:, row] = options[costs.argmin(), :, row]
    return chosen
