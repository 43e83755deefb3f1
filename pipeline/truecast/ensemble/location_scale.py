"""The fixed combination's location and scale, which standardise what the combiner sees."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from truecast.models.forecast import Forecast
from truecast.prepare.history import History
from truecast.prepare.transform import from_working, to_working
from truecast.tables import LEVELS

SHAPE = stdtrit(5, LEVELS).round(3)  # Student's t with five degrees of freedom
PRIOR_SPREAD = 0.15  # of the level, a step ahead, for a series too short to show its own
WIDEST_LOG_SCALE = 1.0
_LOWEST_CHANGE = np.expm1(np.float32(-5))  # which keeps the log of a zero finite


@dataclass(frozen=True)
class LocationScale:
    """A value is `location + scale × z` on the working scale."""

    location: np.ndarray
    scale: np.ndarray  # zero for a constant series
    is_log: np.ndarray

    @classmethod
    def around(cls, core: list[Forecast], history: History) -> LocationScale:
        is_log = history.is_log[:, None]
        steps, lengths = np.arange(1, history.horizon + 1), history.y.lengths[:, None]
        # A log needs a positive level, which may decay but not plunge.
        decayed = history.lowest[:, None] * np.maximum(0.4 * 0.8**steps, 1e-3)
        lowest = np.where(is_log, decayed, history.floor[:, None])
        medians = np.maximum([forecast.median for forecast in core], lowest)
        level = trimmed_mean(medians) * (history.idle_periods == 0)[:, None]
        spread = trimmed_mean(np.array([forecast.spread for forecast in core]))
        spread = np.hypot(spread, np.abs(medians - level).mean(axis=0))
        # A last point that was smoothed out as an outlier may yet be a new level.
        last = history.y.tail(1) if history.last_values is None else history.last_values[:, None]
        erased = np.abs(last - history.cleaned.tail(1))
        spread = np.hypot(spread, np.minimum(erased, np.abs(level) + spread) / 2)
        prior_weight = np.clip((6 - lengths) / 5, 0, 1) * ((spread > 0) | (lengths < 4))
        spread = np.hypot(spread, prior_weight * PRIOR_SPREAD * np.abs(level) * steps**0.4)
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = np.where(is_log, np.minimum(spread / level, WIDEST_LOG_SCALE), spread)
        return cls(to_working(level, is_log), scale, np.broadcast_to(is_log, level.shape))

    def standardise(self, *values: np.ndarray) -> np.ndarray:
        """The z of each, stacked. Only their distances from the level need double precision."""
        level = from_working(self.location, self.is_log)
        z = np.empty((len(values), *level.shape), np.float32)
        with np.errstate(all="ignore"):
            unit = np.where(self.is_log, level, self.scale)
            for each, value in zip(z, values, strict=True):
                np.divide(value - level, unit, out=each, casting="same_kind")
            logs = np.log1p(np.maximum(z, _LOWEST_CHANGE))
            logs /= self.scale.astype(np.float32)
        np.copyto(z, logs, where=self.is_log)
        return z

    def restore(self, z: np.ndarray) -> np.ndarray:
        """The values at several z, which make the last axis."""
        values = self.scale[..., None] * z
        np.minimum(values, np.where(self.is_log, 6, np.inf)[..., None], out=values)
        values += self.location[..., None]
        return from_working(values, self.is_log[..., None])


def trimmed_mean(members: np.ndarray) -> np.ndarray:
    """The mean without the highest and the lowest, if that leaves any. Equal members stay exact."""
    others = members - members[0]
    if len(members) < 3:
        return members[0] + others.mean(axis=0)
    total = others.sum(axis=0) - others.max(axis=0) - others.min(axis=0)
    return members[0] + total / (len(members) - 2)
