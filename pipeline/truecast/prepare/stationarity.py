"""Seasonal differencing, then ADF, then KPSS: how an autoregression should treat each series.

Both tests allow for a constant and a trend, and choose their lags as statsmodels does.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from truecast.core.kernels import detrend, difference, dot, factorise, fit_line, kernel, largest
from truecast.core.panel import Ragged
from truecast.prepare.seasonality import seasonal_pattern

SIGNIFICANCE = 0.05
STRONG_SEASON = 0.64  # the share of detrended variance past which a season is differenced
SHORTEST = 12


@dataclass(frozen=True)
class Stationarity:
    """One entry a series. The statistics are NaN where it is too short or too regular to test."""

    seasonal_strength: np.ndarray
    seasonal_differences: np.ndarray
    adf_statistic: np.ndarray
    kpss_statistic: np.ndarray
    trend_t: np.ndarray

    @classmethod
    def of(cls, y: Ragged, season: int) -> Stationarity:
        return cls(*_test_each(y.values, y.offsets, season))

    @property
    def adf_pvalue(self) -> np.ndarray:
        """MacKinnon's (1994) response surface."""
        tau = np.clip(self.adf_statistic, -16.18, 0.7)
        small = np.polyval([0.049588, 1.6047, 3.2512], tau)
        large = np.polyval([-0.060285, -0.37956, 0.61654, 2.5261], tau)
        return np.where(self.adf_statistic > 0.7, 1.0, ndtr(np.where(tau <= -2.89, small, large)))

    @property
    def kpss_pvalue(self) -> np.ndarray:
        """Read off the table of Kwiatkowski and others (1992), so between 0.01 and 0.1."""
        critical, pvalues = [0.119, 0.146, 0.176, 0.216], [0.1, 0.05, 0.025, 0.01]
        return np.interp(self.kpss_statistic, critical, pvalues)

    @property
    def differences(self) -> np.ndarray:
        return ~(self.adf_pvalue < SIGNIFICANCE)

    @property
    def detrends(self) -> np.ndarray:
        return ~self.differences & (np.abs(self.trend_t) > 1.96)

    @property
    def verdicts(self) -> np.ndarray:
        cases = {
            "untested": np.isnan(self.adf_statistic),
            "detrend": self.detrends,
            "stationary": ~self.differences,
            "difference": self.kpss_pvalue < SIGNIFICANCE,
        }
        return np.select(list(cases.values()), list(cases), "inconclusive")


@kernel
def _test_each(values: np.ndarray, offsets: np.ndarray, season: int) -> np.ndarray:
    results = np.full((5, len(offsets) - 1), np.nan)
    for row in range(len(offsets) - 1):
        y = values[offsets[row] : offsets[row + 1]]
        strength = seasonal_pattern(y, season, y)[1]
        is_seasonal = strength > STRONG_SEASON and len(y) >= 2 * season
        results[0, row], results[1, row] = strength, is_seasonal
        z = difference(y, season * is_seasonal)
        if len(z) < SHORTEST:
            continue
        # Neither statistic depends on the line, and the sums are better behaved without it.
        start, slope = fit_line(z)
        detrend(z, start, slope)
        if largest(z) > 1e-10 * largest(y):
            variance = _long_run_variance(z)
            results[2, row] = _adf(z)
            results[3, row] = _kpss(z, variance)
            results[4, row] = slope / np.sqrt(12 * variance / len(z) ** 3)
    return results


@kernel
def _kpss(z: np.ndarray, variance: float) -> float:
    total, squares = 0.0, 0.0
    for value in z:
        total += value
        squares += total * total
    return squares / len(z) ** 2 / variance


@kernel
def _adf(z: np.ndarray) -> float:
    most = min(int(np.ceil(12 * (len(z) / 100) ** 0.25)), len(z) // 2 - 3)
    factor = _adf_regression(z, most, 2)
    rows, best, lowest, unexplained = len(z) - 1 - most, 0, np.inf, 0.0
    for lags in range(most, -1, -1):  # one factor holds every shorter regression too
        unexplained += factor[-1, lags + 3] ** 2
        aic = rows * np.log(unexplained) + 2 * lags
        if aic <= lowest:
            best, lowest = lags, aic
    factor = _adf_regression(z, best, best + 2)
    degrees = len(z) - 1 - best - (best + 3)
    return factor[-1, -2] / factor[-1, -1] * np.sqrt(degrees) if factor[-1, -1] else np.nan


@kernel
def _adf_regression(z: np.ndarray, lags: int, level_at: int) -> np.ndarray:
    """Changes on a constant, a trend and their own lags, with the level in place `level_at`."""
    rows = len(z) - 1 - lags
    columns = np.empty((lags + 4, rows))
    for t in range(rows):
        columns[0, t], columns[1, t], columns[level_at, t] = 1.0, t / rows - 0.5, z[lags + t]
    for lag in range(lags + 1):
        column = columns[lag + 1 + (lag + 1 >= level_at) if lag else lags + 3]
        recent = z[lags - lag :]
        for t in range(rows):
            column[t] = recent[t + 1] - recent[t]
    return factorise(columns, 0.0)


@kernel
def _long_run_variance(z: np.ndarray) -> float:
    """Newey–West, with the bandwidth of Hobijn, Franses and Ooms (1998)."""
    n = len(z)
    plain, weighted = dot(z, z), 0.0
    for lag in range(1, int(n ** (2 / 9)) + 1):
        plain += 2 * dot(z[lag:], z[:-lag])
        weighted += 2 * lag * dot(z[lag:], z[:-lag])
    bandwidth = int(min(1.1447 * ((weighted / plain) ** 2 * n) ** (1 / 3), n - 1))
    total = dot(z, z)
    for lag in range(1, bandwidth + 1):
        total += 2 * dot(z[lag:], z[:-lag]) * (1 - lag / (bandwidth + 1))
    return total / n
