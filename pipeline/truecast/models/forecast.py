"""The one type of forecast, from a model to its table.

Arrays are by series, then step, then quantile level.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from truecast.core.distribution import NORMAL_QUANTILES, mean_of, spread_of
from truecast.core.kernels import kernel
from truecast.core.panel import Ragged
from truecast.prepare.transform import from_working
from truecast.tables import MEDIAN

WIDEST_LOG_SD = 1.5  # past this, a lognormal's mean and upper tail are implausible


def from_logs(quantiles: np.ndarray) -> np.ndarray:
    median, reach = quantiles[..., [MEDIAN]], WIDEST_LOG_SD * np.abs(NORMAL_QUANTILES)
    return np.exp(np.clip(quantiles, median - reach, median + reach))


@dataclass(frozen=True, kw_only=True)
class Forecast(ABC):
    # These are filled in on the way to the table.
    model: str = ""
    interval_method: str = ""
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # its series in the history
    members: dict[str, Forecast] = field(default_factory=dict)  # what it was combined from
    # Paths are laid out like the history, with NaN where they have no value.
    residuals: Ragged | None = None  # one step ahead, in sample
    estimates: dict[str, np.ndarray] = field(default_factory=dict)
    components: dict[str, Ragged] = field(default_factory=dict)
    # Other medians that the fit gave along the way, which the ensemble can learn from.
    alternatives: list[np.ndarray] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)  # by row

    @property
    @abstractmethod
    def quantiles(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def mean(self) -> np.ndarray: ...

    @property
    def median(self) -> np.ndarray:
        return self.quantiles[..., MEDIAN]

    @cached_property
    def spread(self) -> np.ndarray:
        """About one standard deviation, in the series' own units."""
        return spread_of(self.quantiles)

    def where(self, is_kept: np.ndarray) -> Forecast:
        """Just the labels and the distributions, of the history's series that are kept."""
        own = is_kept[self.rows]
        return QuantileForecast(
            model=self.model,
            interval_method=self.interval_method,
            rows=self.rows[own],
            values=self.quantiles[own],
            means=self.mean[own],
        )


@dataclass(frozen=True, kw_only=True)
class QuantileForecast(Forecast):
    """From a model that works out its own quantiles, and its mean if it has one."""

    values: np.ndarray
    means: np.ndarray | None = None

    @classmethod
    def of(cls, numbers: np.ndarray) -> QuantileForecast:
        """From an array whose last axis holds the quantiles and then the mean."""
        return cls(values=numbers[..., :-1], means=numbers[..., -1])

    @property
    def quantiles(self) -> np.ndarray:
        return self.values

    @property
    def mean(self) -> np.ndarray:
        return mean_of(self.values) if self.means is None else self.means


@dataclass(frozen=True, kw_only=True)
class LinearForecast(Forecast):
    """From a recursion whose error at each step is a weighted sum of the shocks since the cutoff.

    That one form gives both analytic and bootstrapped quantiles, and only when they are asked for.
    """

    residuals: Ragged
    centre: np.ndarray
    impulse: np.ndarray  # how much of a shock is left 0, 1, ... steps later
    # Whether `centre` and `residuals` are logs: by series, or for all of them.
    is_log: np.ndarray = field(default_factory=lambda: np.zeros(1, bool))
    gain: np.ndarray | float = 1.0  # by step, where errors grow with a level or a season

    @cached_property
    def sd(self) -> np.ndarray:
        sd = _sds(self.residuals.values, self.residuals.offsets, self.impulse) * self.gain
        return np.where(self.is_log[:, None], np.minimum(sd, WIDEST_LOG_SD), sd)

    def around_centre(self, errors: np.ndarray) -> np.ndarray:
        return from_working(self.centre[..., None] + errors, self.is_log[:, None, None])

    @property
    def quantiles(self) -> np.ndarray:
        return self.around_centre(self.sd[..., None] * NORMAL_QUANTILES)

    @cached_property
    def median(self) -> np.ndarray:
        return from_working(self.centre, self.is_log[:, None])

    @cached_property
    def spread(self) -> np.ndarray:
        return self.sd * np.where(self.is_log[:, None], self.median, 1)

    @property
    def mean(self) -> np.ndarray:
        return self.median * np.exp((self.sd * self.is_log[:, None]) ** 2 / 2)


@kernel
def _sds(errors: np.ndarray, offsets: np.ndarray, impulse: np.ndarray) -> np.ndarray:
    sds = np.empty(impulse.shape)
    for row in range(len(sds)):
        squares, count, reach = 0.0, 0.0, 0.0
        for error in errors[offsets[row] : offsets[row + 1]]:
            squares += 0.0 if np.isnan(error) else error**2
            count += not np.isnan(error)
        for step in range(sds.shape[1]):
            reach += impulse[row, step] ** 2
            sds[row, step] = np.sqrt(squares / max(count, 1.0) * reach)
    return sds
