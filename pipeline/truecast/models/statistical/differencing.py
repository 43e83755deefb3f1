"""A series less its season and its trend or long memory, and the way back."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.signal import fftconvolve, periodogram

from truecast.core.kernels import fit_line
from truecast.core.panel import Ragged
from truecast.models.per_series import Series
from truecast.prepare.seasonality import repeated, seasonal_pattern
from truecast.prepare.stationarity import Stationarity


@dataclass(frozen=True)
class Stationary:
    z: np.ndarray  # what is left to model
    differences: float
    ahead: np.ndarray  # the forecast if `z` were zero from now on

    @classmethod
    def of(cls, series: Series, differences: float | None = None) -> Stationary:
        """Without a number of differences, ADF chooses between one and none, or a line."""
        n, fixed = len(series.y), season_of(series)
        y = series.y - fixed[:n]
        if differences is None:
            tests = Stationarity.of(Ragged(y, np.array([0, n])), 1)
            differences = int(tests.differences[0])
            if tests.detrends[0]:
                fixed += fit_line(y)[1] * np.arange(len(fixed))
        if differences:  # Shimotsu (2010): from a half on, the mean no longer tells the level
            fixed += y.mean() if differences < 0.5 else y[0]
        z = difference(series.y - fixed[:n], differences)
        ahead = fixed + difference(np.pad(z, (0, series.horizon)), -differences)
        return cls(z[int(differences) :], differences, ahead[n:])

    def restore(self, paths: np.ndarray) -> np.ndarray:
        """Future paths of `z` as paths of the series."""
        return (self.ahead + difference(paths.T, -self.differences)).T


def season_of(series: Series) -> np.ndarray:
    """The additive pattern, over the history and the horizon."""
    pattern, _ = seasonal_pattern(series.y, series.season, series.y)
    return repeated(pattern, len(series.y) + series.horizon)


def difference(values: np.ndarray, order: float) -> np.ndarray:
    """Apply (1 − L)^order along the last axis, for any real order."""
    if not order:
        return values
    k = np.arange(1, values.shape[-1])
    weights = np.cumprod([1, *((k - 1 - order) / k)])
    filtered = fftconvolve(values, np.array(weights, ndmin=values.ndim), axes=-1)
    return filtered[..., : values.shape[-1]]


def long_memory(y: np.ndarray) -> float:
    """The local Whittle estimate (Robinson, 1995) of the order of differencing, from 0 to 1."""
    frequencies, power = (part[1 : int(len(y) ** 0.65) + 1] for part in periodogram(y))

    def misfit(order: float) -> float:
        weights = frequencies ** (2 * order)
        return np.log(np.mean(power * weights)) - np.log(weights).mean()

    return round(minimize_scalar(misfit, bounds=(0, 1)).x, 3)
