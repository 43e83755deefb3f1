"""What adds up when forecasts are summed, over steps or over series, and the sum's quantiles."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from truecast.core.distribution import NORMAL_QUANTILES, spread_of
from truecast.models.forecast import Forecast, QuantileForecast

MOST_UNKNOWN = 0.05  # of a total's expected size may lack actuals, and it is still scored
# The standard deviations, over the size, at which a sum turns from steady to erratic and to rare.
# The first is that of a count that is zero a quarter of the time.
KINDS = (0.8, 1.6)
RARE = 19**0.5  # that ratio for a value that is zero 19 times in 20
_LOW, _HIGH = slice(3), slice(-3, None)  # the ends of the 80% interval, and beyond


class Sums(NamedTuple):
    """Arrays are by series or group, and then by step unless the steps have been added up."""

    quantiles: np.ndarray  # the sum's own, if all errors moved as one
    mean: np.ndarray
    sd: np.ndarray
    variance: np.ndarray
    negative: np.ndarray  # how many terms may be below zero
    fractional: np.ndarray  # how many are not counts
    size: np.ndarray
    actual: np.ndarray  # with the mean in place of an unknown one
    known: np.ndarray
    unknown_size: np.ndarray

    @classmethod
    def of(cls, forecast: Forecast, actuals: np.ndarray, is_count: np.ndarray) -> Sums:
        quantiles, mean, is_unknown = forecast.quantiles, forecast.mean, np.isnan(actuals)
        sd, size = sd_of(forecast, is_count), np.abs(mean)
        signs = quantiles[..., 0] < 0, np.broadcast_to(~is_count[:, None], mean.shape)
        outcomes = np.where(is_unknown, mean, actuals), ~is_unknown, size * is_unknown
        return cls(quantiles, mean, sd, sd**2, *signs, size, *outcomes)

    def take(self, rows: np.ndarray) -> Sums:
        return Sums(*(part[rows] for part in self))

    def over(self, first: int, last: int) -> Sums:
        return Sums(*(part[:, first - 1 : last].sum(axis=1) for part in self))

    def by(self, members: csr_array) -> Sums:
        flat = (members @ part.reshape(len(part), -1) for part in self)
        return Sums(*(x.reshape(-1, *part.shape[1:]) for x, part in zip(flat, self, strict=True)))

    def as_one(self, quantiles: np.ndarray) -> Sums:
        """With the sum's own quantiles, so that it can be a term in another."""
        sd = sd_of(QuantileForecast(values=quantiles, means=self.mean), self.is_count)
        return self._replace(quantiles=quantiles, sd=sd, variance=sd**2)

    @property
    def outcome(self) -> np.ndarray:
        """NaN where too much of it is unknown."""
        is_known = (self.known > 0) & (self.unknown_size <= MOST_UNKNOWN * self.size)
        return np.where(is_known, self.actual, np.nan)

    @property
    def is_count(self) -> np.ndarray:
        return self.fractional.sum(axis=1) == 0

    @property
    def kinds(self) -> np.ndarray:
        """0 if steady, 1 if erratic and 2 if rare."""
        return (self.sd[..., None] > self.size[..., None] * KINDS).sum(axis=-1)

    def spread(self, correlation: np.ndarray) -> np.ndarray:
        """The sum's standard deviation, if each pair of errors has this correlation."""
        return np.sqrt(correlation * self.sd**2 + (1 - correlation) * self.variance)

    def offsets(self, correlation: np.ndarray) -> np.ndarray:
        """From the mean to each quantile. As errors cancel, so does their skew."""
        spread = self.spread(correlation)[..., None]
        kept = spread / np.maximum(self.sd, 1e-300)[..., None]
        skewed = kept * (self.quantiles - self.mean[..., None])
        return kept * skewed + (1 - kept) * spread * NORMAL_QUANTILES

    def around_mean(self, offsets: np.ndarray) -> np.ndarray:
        """The sum's quantiles, no further out than if all errors moved as one.

        That bound does not hold for erratic terms: ten rare sales are together no longer rare.
        """
        found = np.sort(self.mean[..., None] + offsets)
        bounds = np.where(self.kinds[..., None] > 0, found, self.quantiles)
        found[..., _LOW] = np.maximum(found, bounds)[..., _LOW]
        found[..., _HIGH] = np.minimum(found, bounds)[..., _HIGH]
        found = np.sort(np.minimum(np.maximum(found, bounds[..., :1]), bounds[..., -1:]))
        found = np.where(self.negative[..., None], found, found.clip(0))
        return np.where(self.fractional[..., None], found, np.rint(found))


def sd_of(forecast: Forecast, is_count: np.ndarray) -> np.ndarray:
    """Of a rare sale, the quantiles show little or nothing, and the mean says more."""
    spread, mean = spread_of(forecast.quantiles), forecast.mean
    of_a_count = np.maximum(spread, np.sqrt((mean * (1 - mean)).clip(0)))
    of_any = np.where(spread > 0, spread, RARE * np.abs(mean - forecast.median))
    return np.where(is_count[:, None], of_a_count, of_any)
