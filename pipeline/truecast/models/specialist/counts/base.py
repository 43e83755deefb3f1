"""What the count models share."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from truecast.models.per_series import Fit, PerSeries, Series
from truecast.models.simulation import quantiles_of
from truecast.tables import LEVELS

Estimates = dict[str, float]


class CountModel(PerSeries):
    @abstractmethod
    def simulate(self, series: Series) -> tuple[np.ndarray, np.ndarray, Estimates]:
        """Future counts by step and draw, the latest one-step fitted means, and the parameters."""

    def fit(self, series: Series) -> Fit:
        sizes = series.y[series.y != 0]
        if not len(sizes):
            return Fit(np.zeros((series.horizon, len(LEVELS))))
        # A minority of fractions comes from filled gaps and smoothed events.
        if np.rint(sizes.min()) < 0 or np.mean(sizes % 1 > 0) > 0.5:
            raise ValueError("its values are not counts")
        y = np.rint(series.y)
        paths, fitted, estimates = self.simulate(replace(series, y=y))
        return Fit(quantiles_of(paths), paths.mean(axis=1), y[-len(fitted) :] - fitted, estimates)


def draw_counts(means: np.ndarray, dispersion: float, rng: np.random.Generator) -> np.ndarray:
    """Negative binomial, with variance `mean + dispersion × mean²`: Poisson at zero."""
    if dispersion > 0:
        means = rng.gamma(1 / dispersion, dispersion * means)
    return rng.poisson(means)


def upper_bound(y: np.ndarray) -> float:
    """A bound on simulated means, since a log link can grow without limit."""
    return 10 * y.max()
