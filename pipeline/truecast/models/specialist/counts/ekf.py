"""A state-space model of counts with a log link, tracked by an iterated extended Kalman filter."""

from itertools import product

import numpy as np
from scipy.stats import nbinom

from truecast.core.kernels import dot, kernel
from truecast.models.per_series import Series
from truecast.models.regressors.seasonal import known_columns, seasonal_waves
from truecast.models.simulation import PATHS, generator
from truecast.models.specialist.counts.base import CountModel, Estimates, draw_counts, upper_bound

DRIFTS = (1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1)  # variances of the log rate's steps
DISPERSIONS = (0.0, 0.003, 0.02, 0.1, 0.3, 1.0, 3.0)
EFFECT_SD = 0.2  # of a seasonal wave or a covariate on the log rate, before any data


class CountEKF(CountModel):
    """The state is a log rate that walks at random, and fixed seasonal and covariate effects."""

    def simulate(self, series: Series) -> tuple[np.ndarray, np.ndarray, Estimates]:
        y, n = series.y, len(series.y)
        effects = EFFECT_SD * np.hstack([known_columns(series), seasonal_waves(series, 3)])
        design = np.column_stack([np.ones(len(effects)), effects])
        grid = list(product(DRIFTS, DISPERSIONS))
        runs = [_filter(y, design, *candidate) for candidate in grid]
        centres, variances = np.array(runs).swapaxes(0, 1)
        best = _log_likelihoods(y, centres[:, :n], variances[:, :n], np.array(grid)[:, 1:]).argmax()
        (drift, dispersion), (centre, variance) = grid[best], runs[best]

        rng, steps = generator(), np.arange(1, series.horizon + 1)
        noise = np.sqrt(variance[n:, None]) * rng.standard_normal(PATHS)
        # Left alone, a random walk in logs would raise the mean with every step.
        rates = np.exp((centre[n:] - drift * steps / 2)[:, None] + noise)
        paths = draw_counts(rates.clip(max=upper_bound(y)), dispersion, rng)
        estimates = {"rate": np.exp(centre[n]), "drift_variance": drift, "dispersion": dispersion}
        return paths, np.exp(centre[:n]), estimates


def _log_likelihoods(
    y: np.ndarray, centres: np.ndarray, variances: np.ndarray, dispersions: np.ndarray
) -> np.ndarray:
    """Of each candidate's one-step forecasts, as negative binomials of the same two moments."""
    means, sizes = np.exp(centres + variances / 2), 1 / ((1 + dispersions) * np.exp(variances) - 1)
    return np.nan_to_num(nbinom.logpmf(y, sizes, sizes / (sizes + means)).sum(axis=1), nan=-np.inf)


@kernel
def _filter(y: np.ndarray, design: np.ndarray, drift: float, dispersion: float) -> np.ndarray:
    """The mean and variance of the log rate at each period, given the counts before it."""
    size = design.shape[1]
    state, covariance, gain = np.zeros(size), np.eye(size), np.empty(size)
    state[0] = np.log(y[:12].mean() + 0.1)
    predicted = np.empty((2, len(design)))
    for t, x in enumerate(design):
        covariance[0, 0] += drift
        for i in range(size):
            gain[i] = dot(covariance[i], x)
        centre, variance = dot(state, x), dot(gain, x)
        predicted[0, t], predicted[1, t] = centre, variance
        if t < len(y):
            mode, information = _update(y[t], centre, variance, dispersion)
            for i in range(size):
                state[i] += gain[i] * (mode - centre) / variance
                for j in range(size):
                    covariance[i, j] -= gain[i] * gain[j] / (variance + 1 / information)
    return predicted


@kernel
def _update(y: float, centre: float, variance: float, dispersion: float) -> tuple[float, float]:
    """The log rate once `y` is seen, and the information that `y` gave.

    The first round is the plain filter's update, which overshoots wildly at a surprising count.
    """
    mode, information = centre, 0.0
    for _ in range(40):
        mean = np.exp(mode)
        information = mean * (1 + dispersion * y) / (1 + dispersion * mean) ** 2
        slope = (y - mean) / (1 + dispersion * mean) - (mode - centre) / variance
        step = slope / (information + 1 / variance)
        mode += min(max(step, -1.0), 1.0)
        if abs(step) < 1e-4:
            break
    return mode, information
