"""How the published forecast's errors went together at earlier origins: by step, and by series."""

from functools import cache

import numpy as np
import pandas as pd

from truecast.hierarchy.sums import KINDS, Sums
from truecast.intervals.base import independent_errors
from truecast.intervals.windows import Windows
from truecast.models.forecast import QuantileForecast
from truecast.tables import LEVELS

USUAL_CORRELATION, PRIOR_PAIRS = 0.5, 20
PRIOR_ERRORS = 10  # so many independent errors get half of the correction that they call for
FURTHEST = 3  # standard deviations


class Dependence:
    def __init__(self, windows: Windows, cutoff: int, is_count: np.ndarray) -> None:
        self.windows, self.cutoff = windows, cutoff
        forecast = QuantileForecast(values=windows.quantiles, means=windows.means)
        self.past = past = Sums.of(forecast, windows.actuals, is_count)
        errors = (past.actual - past.mean) / np.where(past.sd > 0, past.sd, np.inf)
        self.errors = errors.clip(-FURTHEST, FURTHEST)
        self._learned = cache(self._learn)

    def over_steps(self, sums: Sums, first: int, last: int, calibrated: bool = True) -> np.ndarray:
        """The quantiles of `sums`, which add up these steps."""
        if first == last:
            return sums.quantiles
        correlation, shifts = (x[sums.kinds] for x in self._learned(first, last))
        shifts = calibrated * shifts * sums.spread(correlation)[:, None]
        return sums.around_mean(sums.offsets(correlation) + shifts)

    def across_series(self, groups: np.ndarray) -> float:
        """The correlation within a group, given each window's. Large series count for more."""
        windows, sds = self.windows, self.past.sd
        cells = pd.factorize(windows.origins * (groups.max(initial=0) + 1) + groups)[0]
        cells = cells[:, None] * sds.shape[1] + np.arange(sds.shape[1])
        weights = sds.clip(max=np.quantile(sds[sds > 0], 0.9)) if sds.any() else sds
        return _correlation(self.errors.ravel(), weights.ravel(), cells.ravel())

    def _learn(self, first: int, last: int) -> list[np.ndarray]:
        """For each kind of sum: the correlation, and a shift of each quantile."""
        sums = self.past.over(first, last)
        is_over = (self.windows.origins + last <= self.cutoff) & (sums.sd > 0)
        correlations, shifts = [], []
        for kind in range(len(KINDS) + 1):
            rows = np.flatnonzero(is_over & (sums.kinds == kind))
            correlations.append(self._across_steps(rows, slice(first - 1, last)))
            shifts.append(self._shifts(sums.take(rows), rows, np.array(correlations[-1]), last))
        return [np.array(correlations), np.array(shifts)]

    def _across_steps(self, rows: np.ndarray, steps: slice) -> float:
        """The correlation within each of these windows."""
        errors, is_open = self.errors[rows, steps], self.past.sd[rows, steps] > 0
        cells = np.arange(len(rows)).repeat(errors.shape[1])
        return _correlation(errors.ravel(), 1.0 * is_open.ravel(), cells)

    def _shifts(
        self, sums: Sums, rows: np.ndarray, correlation: np.ndarray, last: int
    ) -> np.ndarray:
        """Those of conformalised quantile regression, in standard deviations."""
        if not len(rows):
            return np.zeros(len(LEVELS))
        misses = (sums.actual - sums.mean)[:, None] - sums.offsets(correlation)
        scores = misses / sums.spread(correlation)[:, None]
        count = independent_errors(self.windows.series[rows], self.windows.origins[rows], last)
        count = min(count, len(rows))
        return np.quantile(scores, LEVELS, axis=0).diagonal() * count / (count + PRIOR_ERRORS)


class Comonotonic(Dependence):
    """Errors that move as one, as a new item's do: what is unknown is its level."""

    def __init__(self) -> None:
        """It has no past errors to learn from."""

    def over_steps(self, sums: Sums, first: int, last: int, calibrated: bool = True) -> np.ndarray:
        return sums.quantiles


def _correlation(errors: np.ndarray, weights: np.ndarray, cells: np.ndarray) -> float:
    """The mean over the pairs of errors that share a cell, shrunk toward the usual one."""

    def products(x: np.ndarray) -> float:
        return (np.bincount(cells, x) ** 2).sum() - x @ x

    if not (weighted := errors * weights).any():
        return USUAL_CORRELATION
    variance = weighted @ weighted / (weights @ weights)
    prior = PRIOR_PAIRS * weights @ weights / np.count_nonzero(weights)
    together = products(weighted) / variance + prior * USUAL_CORRELATION
    return float(np.clip(together / (products(weights) + prior), 0, 1))
