"""Ridge autoregression on each series, made stationary in the way that its tests call for."""

import numpy as np

from truecast.core.kernels import (
    copy_into,
    detrend,
    difference,
    factorise,
    fit_line,
    kernel,
    largest,
    solve,
)
from truecast.models.base import Model
from truecast.models.forecast import Forecast, LinearForecast
from truecast.prepare.history import History

RIDGE = 8.0  # the penalty, counted in observations
RECENT_LAGS = 4


class RidgeAutoregression(Model):
    def predict(self, history: History) -> Forecast:
        y, tests = history.working, history.stationarity
        seasonal = (history.season, history.season + 1, 2 * history.season)
        lags = np.union1d(np.arange(1, RECENT_LAGS + 1), seasonal)
        transforms = np.column_stack(
            [tests.differences, tests.seasonal_differences * history.season, tests.detrends]
        ).astype(np.int64)
        (centre, impulse), residuals, weights = _fit_each(
            y.values, y.offsets, lags, history.horizon, transforms
        )
        return LinearForecast(
            centre=centre,
            impulse=impulse,
            residuals=y.with_values(residuals),
            is_log=history.is_log,
            estimates={f"coef:lag_{lag}": weights[:, k] for k, lag in enumerate(lags)}
            | {"arma_parameters": np.isfinite(weights).sum(axis=1).astype(float)},
        )


@kernel
def _fit_each(
    values: np.ndarray, offsets: np.ndarray, lags: np.ndarray, horizon: int, transforms: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    paths, residuals = np.empty((2, len(offsets) - 1, horizon)), np.full(len(values), np.nan)
    weights = np.full((len(offsets) - 1, len(lags)), np.nan)
    for row in range(len(offsets) - 1):
        y = values[offsets[row] : offsets[row + 1]]
        lag, seasonal_lag, detrends = transforms[row, 0], transforms[row, 1], transforms[row, 2]
        deseasoned = difference(y, seasonal_lag)
        z = difference(deseasoned, lag)
        start, slope = fit_line(z) if detrends else (_mean(z, lag, seasonal_lag), 0.0)
        detrend(z, start, slope)
        # A short series can afford few of the recent lags, and no distant one.
        places, used, count = np.empty(len(lags), np.int64), np.empty(len(lags), np.int64), 0
        for k, each in enumerate(lags):
            places[count], used[count] = k, each
            count += each <= len(z) // (5 if each <= RECENT_LAGS else 2)
        path, impulse, errors, own = _autoregress(z, used[:count], horizon)
        for k in range(count):
            weights[row, places[k]] = own[k]
        detrend(path, -start - slope * len(z), -slope)
        copy_into(paths[0, row], _integrate(_integrate(path, deseasoned, lag), y, seasonal_lag))
        nothing = np.zeros(seasonal_lag + 1)
        impulse = _integrate(_integrate(impulse, nothing, lag), nothing, seasonal_lag)
        copy_into(paths[1, row], impulse)
        copy_into(residuals[offsets[row + 1] - len(errors) :], errors)
    return paths, residuals, weights


@kernel
def _integrate(changes: np.ndarray, before: np.ndarray, lag: int) -> np.ndarray:
    for t in range(len(changes) if lag else 0):
        changes[t] += changes[t - lag] if t >= lag else before[t - lag]
    return changes


@kernel
def _mean(z: np.ndarray, lag: int, seasonal_lag: int) -> float:
    """After a difference the mean is a drift, kept only as far as it stands out from noise."""
    if not lag:
        return z.mean()
    if seasonal_lag or len(z) < 3 or z.mean() == 0:
        return 0.0
    return z.mean() ** 3 / (z.mean() ** 2 + z.var() / len(z))


@kernel
def _autoregress(z: np.ndarray, lags: np.ndarray, horizon: int) -> tuple[np.ndarray, ...]:
    """The forecast of a series around zero, its impulse response, residuals and coefficients."""
    n, reach = len(z), lags[-1] if len(lags) else 0  # before its start, a series is at its mean
    padded, impulse = np.zeros(reach + n + horizon), np.zeros(reach + horizon)
    impulse[reach] = 1.0
    copy_into(padded[reach:], z)
    columns = np.empty((len(lags) + 1, n))
    for k, lag in enumerate(lags):
        copy_into(columns[k], padded[reach - lag : reach - lag + n])
    copy_into(columns[-1], z)
    weights = solve(factorise(columns, RIDGE / n)) if len(lags) else np.zeros(0)
    errors = z.copy()
    for k in range(len(lags)):
        for t in range(n):
            errors[t] -= weights[k] * columns[k, t]
    for step in range(horizon):
        for k, lag in enumerate(lags):
            padded[reach + n + step] += weights[k] * padded[reach + n + step - lag]
            impulse[reach + step] += weights[k] * impulse[reach + step - lag]
    if largest(impulse) > 5:  # an unstable recurrence
        impulse[reach + 1 :].fill(0.0)
        return np.zeros(horizon), impulse[reach:], z, np.zeros(len(lags))
    return padded[reach + n :], impulse[reach:], errors, weights
