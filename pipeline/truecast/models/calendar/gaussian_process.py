"""Gaussian process regression on time, the calendar and the covariates, for each series.

The variance of each term is learned across the series, by marginal likelihood.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.linalg import cho_solve, lapack, solve_triangular
from scipy.special import stdtrit

from truecast.core.calendar import Calendar
from truecast.models.calendar.base import CalendarModel, Targets, warm_up
from truecast.models.calendar.covariance import Covariance
from truecast.models.calendar.scale import Arcsinh
from truecast.models.catalogue import FEWEST_A_YEAR
from truecast.prepare.dates import Dates
from truecast.prepare.history import History
from truecast.prepare.outliers import typical_change
from truecast.tables import LEVELS

MOST_POINTS = 1130  # three years of days, with a month to spare
MOST_SERIES = 40  # of that length: it costs as the square
UPDATES = 8
PRIOR_WEIGHT = 0.3  # in degrees of freedom
FURTHEST = 2.5  # standard deviations from what its neighbours imply, past which a value counts less
JUMP = 5  # typical changes
MISSING = 1e6  # the variance that makes a value count for nothing
SHAPE = stdtrit(5, LEVELS)


@dataclass(frozen=True)
class GaussianProcess(CalendarModel):
    fewest_a_year = FEWEST_A_YEAR["gaussian_process"]

    variances: np.ndarray | None = None
    flags: tuple[bool, ...] = ()  # whether each covariate is only ever 0 or 1
    is_monthly: bool = False

    @property
    def prior_weight(self) -> float:
        return 0.4 if self.is_monthly else 1.5  # on months the fast members lack little

    def can_afford(self, lengths: np.ndarray, calendar: Calendar) -> bool:
        if not calendar.is_finer_than_monthly:
            return len(lengths) <= MOST_SERIES
        return bool(((lengths.clip(200, MOST_POINTS) / MOST_POINTS) ** 2).sum() <= MOST_SERIES)

    def suits(self, sample: History) -> bool:
        """Its points must span three weeks, which those of data finer than half-hourly do not."""
        return super().suits(sample) and 3 * sample.panel.calendar.periods_a_week <= MOST_POINTS

    def _view(self, history: History) -> History:
        """Among days, an outlier may be a holiday to learn. Among months it is not."""
        is_fine = history.panel.calendar.is_finer_than_monthly
        return history if is_fine else replace(history, y=history.cleaned)

    def _learn(self, sample: History) -> CalendarModel:
        flags = tuple(bool(np.isin(x.values, (0, 1)).all()) for x in _covariates(sample))
        scale, rows = Arcsinh.of(sample), np.argsort(-sample.y.lengths, kind="stable")[:UPDATES]
        series = [_Series.of(sample, scale, row, flags) for row in rows]
        variances = priors = series[0].covariance.priors
        noises = [each.noise for each in series]
        rate = 1.0 if len(series) == 1 else 0.7
        for update in range(UPDATES):
            each = series[k := update % len(series)]
            factor = _factor(each.covariance.matrix(variances, len(each.z)), noises[k])
            solved = cho_solve((factor, True), each.z, check_finite=False)
            inverse = lapack.dpotri(factor.T, overwrite_c=True)[0].T
            freedom, fit = variances * each.covariance.products(inverse, solved)
            # MacKay's update, with a gamma prior.
            step = (fit + PRIOR_WEIGHT) / (freedom + PRIOR_WEIGHT * variances / priors)
            variances = np.maximum(variances * step.clip(0.1, 10) ** rate, 1e-4 * priors)
            noises[k] = each.robust(noises[k], solved, inverse.diagonal())
        return GaussianProcess(variances, flags, not sample.panel.calendar.is_finer_than_monthly)

    def _quantiles(self, history: History, targets: Targets) -> np.ndarray:
        assert self.variances is not None, "it must learn first"
        scale, quantiles = Arcsinh.of(history), np.full((len(targets.rows), len(LEVELS)), np.nan)
        shape = SHAPE * (1 if self.is_monthly else 0.85)  # few values leave the variances in doubt
        for row in np.unique(targets.rows):
            series = _Series.of(history, scale, row, self.flags)
            origins = targets.origins - (history.y.lengths[row] - len(series.z))
            own = np.flatnonzero((targets.rows == row) & (origins >= warm_up(history) - 1))
            quantiles[own] = series.forecast(
                self.variances, origins[own], targets.steps[own], shape
            )
            if self.is_monthly:  # it follows a new level more slowly than the fast members do
                quantiles[own[series.has_jumped[origins[own]]]] = np.nan
        return scale.restore(quantiles, targets.rows)


@dataclass(frozen=True)
class _Series:
    z: np.ndarray  # standardised
    centre: float
    unit: float
    noise: np.ndarray
    covariance: Covariance
    season: int
    is_holiday: np.ndarray

    @classmethod
    def of(cls, history: History, scale: Arcsinh, row: int, flags: tuple[bool, ...]) -> _Series:
        panel, week = history.panel, history.panel.calendar.periods_a_week
        z = scale.values[row][-MOST_POINTS:]
        count, is_missing = len(z) + history.horizon, np.isnan(z)
        dates = Dates(panel.calendar, panel.ends[row] + 1 - len(z), count, panel.holidays)
        known = [x[row][-count:] for x in _covariates(history)]
        lag = week if len(z) > 2 * week else 1
        changes = np.abs(z[lag:] - z[:-lag])
        unit = 1.25 * np.nansum(changes) / max(np.isfinite(changes).sum(), 1)
        centre = np.nanmean(z)
        unit = max(unit, 0.05 * np.nanstd(z))
        z = np.nan_to_num((z - centre) / (unit or 1))
        covariance = Covariance.of(dates, known, flags, len(z))
        noise, is_holiday = np.where(is_missing, MISSING, 1e-3), dates.is_holiday[: len(z)]
        return cls(z, centre, unit, noise, covariance, history.season, is_holiday)

    @property
    def has_jumped(self) -> np.ndarray:
        """At each period, whether one of the last three changes on the year before was extreme."""
        growth = self.z[self.season :] - self.z[: -self.season]
        is_jump = np.zeros(len(self.z))
        if len(growth) > 1:
            is_jump[self.season + 1 :] = np.abs(np.diff(growth)) > JUMP * typical_change(growth)
        return np.convolve(is_jump, np.ones(3))[: len(self.z)] > 0

    def forecast(
        self, variances: np.ndarray, origins: np.ndarray, steps: np.ndarray, shape: np.ndarray
    ) -> np.ndarray:
        """The Cholesky factor turns values into independent shocks, in the order of time. So
        the forecast from any origin is the sum of the shocks up to it, each by its loading."""
        seen = len(self.z)
        matrix = self.covariance.matrix(variances, seen)
        factor = _factor(matrix[:seen].copy(), self.noise)
        solved = cho_solve((factor, True), self.z, check_finite=False)
        inverse = lapack.dtrtri(factor.T, overwrite_c=True)[0]
        precisions = np.einsum("ij,ij->i", inverse, inverse)
        noise = self.robust(self.noise, solved, precisions)
        factor = _factor(matrix[:seen], noise)
        shocks = solve_triangular(factor, self.z, lower=True, check_finite=False)
        goals, places = np.unique(origins + steps, return_inverse=True)
        ahead = solve_triangular(
            factor, matrix[goals[goals >= seen]].T, lower=True, check_finite=False
        )
        loadings = np.concatenate([factor[goals[goals < seen]], ahead.T])
        means = np.cumsum(loadings * shocks, axis=1)[places, origins]
        explained = np.cumsum(loadings**2, axis=1)[places, origins]
        left = (self.covariance.diagonal(variances)[goals][places] - explained).clip(0)
        sds = np.sqrt(left) * self._volatility(shocks)[origins]
        return self.centre + self.unit * (means[:, None] + sds[:, None] * shape)

    def robust(self, noise: np.ndarray, solved: np.ndarray, precisions: np.ndarray) -> np.ndarray:
        """More noise for the values that lie far from their leave-one-out forecasts.

        A holiday is spared, or one that is unlike the others would never be learned.
        """
        errors, variances = solved / precisions, 1 / precisions - noise + self.noise
        sizes = (errors**2 / variances)[self.noise < MISSING]
        typical = 1.25**2 * np.sqrt(sizes).mean() ** 2 if len(sizes) else 1.0
        excess = np.maximum(errors**2 / (FURTHEST**2 * typical + 1e-12) - variances, 0)
        return self.noise + excess * ~self.is_holiday

    def _volatility(self, shocks: np.ndarray) -> np.ndarray:
        """The size of the shocks up to each period: between that of late and that of long."""
        given, sizes = self.noise < MISSING, []
        terms = pd.DataFrame(np.column_stack([np.abs(shocks) * given, given]))
        for span in (3 * max(self.season, 7), 365):
            total, count = terms.ewm(alpha=1 / span).sum().to_numpy().T
            sizes.append((1.25 * total + 3) / (count + 3))
        return np.sqrt(sizes[0] * sizes[1])


def _covariates(history: History) -> list:
    panel = history.panel
    return [
        x
        for name, x in panel.known.items()
        if not (name == "holiday" and panel.holidays and panel.calendar.has_weekdays)
    ]


def _factor(matrix: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The lower Cholesky factor of the history's rows, in their place."""
    matrix = matrix[: len(noise)]
    matrix[np.diag_indices(len(noise))] += noise
    factor, fault = lapack.dpotrf(matrix.T, overwrite_a=True)
    return np.full_like(matrix, np.nan) if fault else factor.T
