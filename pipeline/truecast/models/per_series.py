"""The adapter that lifts a library which fits one series at a time to the panel protocol."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from truecast.core.calendar import Calendar
from truecast.core.distribution import mean_of
from truecast.core.panel import Ragged
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.history import History
from truecast.tables import LEVELS


@dataclass(frozen=True)
class Series:
    """One series of a history."""

    y: np.ndarray
    is_filled: np.ndarray
    start: int
    calendar: Calendar
    horizon: int
    is_log: bool  # the verdict of the log check; `y` is as given
    known: dict[str, np.ndarray]  # covariates over the history and the horizon
    past: dict[str, np.ndarray]  # covariates over the history alone

    @classmethod
    def at(cls, history: History, row: int) -> Series:
        panel, y = history.panel, history.y[row]
        return cls(
            y=y,
            is_filled=history.is_filled[row],
            start=int(panel.starts[row]),
            calendar=panel.calendar,
            horizon=history.horizon,
            is_log=bool(history.is_log[row]),
            known={name: x[row] for name, x in panel.known.items()},
            past={name: x[row] for name, x in panel.past.items()},
        )

    @property
    def season(self) -> int:
        return self.calendar.season

    @property
    def periods(self) -> np.ndarray:
        """Of the history and the horizon."""
        return self.start + np.arange(len(self.y) + self.horizon)

    @property
    def dates(self) -> pd.DatetimeIndex:
        return self.calendar.dates(self.periods)


@dataclass(frozen=True)
class Fit:
    """One series' share of a `Forecast`. Paths end where the history does."""

    quantiles: np.ndarray
    mean: np.ndarray | None = None
    residuals: np.ndarray = field(default_factory=lambda: np.empty(0))
    estimates: dict[str, float] = field(default_factory=dict)
    components: dict[str, np.ndarray] = field(default_factory=dict)
    failure: str | None = None


class PerSeries(Model):
    @abstractmethod
    def fit(self, series: Series) -> Fit:
        """May raise: the series then falls back, with the message as its reason."""

    def predict(self, history: History) -> Forecast:
        # In worker processes where the caller's `joblib.parallel_config` asks for them.
        fits = Parallel()(delayed(self._try)(Series.at(history, i)) for i in range(len(history)))
        estimates = pd.DataFrame([fit.estimates for fit in fits], dtype=float)
        return QuantileForecast(
            values=np.stack([fit.quantiles for fit in fits]),
            means=np.stack([mean_of(f.quantiles) if f.mean is None else f.mean for f in fits]),
            residuals=_align([fit.residuals for fit in fits], history.y),
            estimates={name: column.to_numpy() for name, column in estimates.items()},
            components={
                name: _align([fit.components.get(name, np.empty(0)) for fit in fits], history.y)
                for name in dict.fromkeys(name for fit in fits for name in fit.components)
            },
            failures={row: fit.failure for row, fit in enumerate(fits) if fit.failure},
        )

    def _try(self, series: Series) -> Fit:
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.fit(series)
        except Exception as error:
            nothing = np.full((series.horizon, len(LEVELS)), np.nan)
            return Fit(nothing, failure=f"{type(error).__name__}: {error}")


def _align(paths: list[np.ndarray], y: Ragged) -> Ragged:
    values = np.full(len(y.values), np.nan)
    for path, stop in zip(paths, y.offsets[1:], strict=True):
        values[stop - len(path) : stop] = path
    return y.with_values(values)
