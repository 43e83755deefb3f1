"""Volatility scaling: intervals follow the size of the whole panel's recent errors.

A series' own errors are too few to show a change soon. The latest short-range errors of all do.
"""

from dataclasses import dataclass, replace

import numpy as np

from truecast.intervals import Uncalibrated
from truecast.intervals.conformal import stretch_scores

SHORT_RANGE, HALF_LIFE = 0.2, 0.1  # in horizons
PERSISTENCE = 0.5  # the share of a change in volatility that is expected to last
PRIOR_ROWS = 50


@dataclass(frozen=True)
class VolatilityScaling:
    """By period, the summed size of the errors that became known then, and their count."""

    periods: np.ndarray
    sizes: np.ndarray
    counts: np.ndarray
    half_life: float

    @classmethod
    def of(cls, past: Uncalibrated) -> VolatilityScaling:
        horizon = past.steps.max(initial=1)
        past = past.informative()
        past = past.take(past.steps <= 1 + SHORT_RANGE * horizon)
        sizes = np.minimum(stretch_scores(past)[:, 2], 2)  # against the 80% interval
        periods, places = np.unique(past.origins + past.steps, return_inverse=True)
        usual = sizes.sum() / len(sizes) if sizes.any() else 1.0
        return cls(
            periods, np.bincount(places, sizes / usual), np.bincount(places), HALF_LIFE * horizon
        )

    def scale[D: Uncalibrated](self, forecasts: D) -> D:
        """Each interval wider or narrower, by the errors known at its own origin."""
        origins, places = np.unique(forecasts.origins, return_inverse=True)
        ages = origins[:, None] - self.periods
        weights = np.where(ages >= 0, 0.5 ** (np.abs(ages) / self.half_life), 0)
        volatility = (weights @ self.sizes + PRIOR_ROWS) / (weights @ self.counts + PRIOR_ROWS)
        factors = np.where(forecasts.is_sparse, 1, volatility[places] ** PERSISTENCE)
        return replace(forecasts, quantiles=forecasts.stretched(factors[:, None]))
