"""Intervals from the models' own account of their errors. Neither looks at past origins."""

import numpy as np
from scipy.signal import fftconvolve

from truecast.core.errors import InputError
from truecast.intervals.base import IntervalMethod, Uncalibrated
from truecast.models.forecast import Forecast, LinearForecast
from truecast.models.simulation import quantiles_of, uniforms
from truecast.tables import LEVELS, MEDIAN


class Analytic(IntervalMethod):
    """Each model's own quantiles: for ETS and ARIMA, those of the state-space variance."""

    def quantiles(self, forecasts: Uncalibrated, sources: list[Forecast]) -> np.ndarray:
        return _recentre([source.quantiles for source in sources], forecasts)


class Bootstrap(Analytic):
    """Each series' own residuals, drawn again and sent through its model's recursion."""

    def quantiles(self, forecasts: Uncalibrated, sources: list[Forecast]) -> np.ndarray:
        recursions = [source for source in sources if isinstance(source, LinearForecast)]
        if sources and not recursions:
            raise InputError(
                "The bootstrap needs a model with a recursion, such as ets, theta or ridge_ar."
            )
        return _recentre([bootstrap(source) for source in recursions], forecasts)


def bootstrap(forecast: LinearForecast) -> np.ndarray:
    count, horizon = forecast.centre.shape
    draws = uniforms(horizon)
    errors = np.zeros((count, horizon, len(LEVELS)))
    for row, residuals in enumerate(forecast.residuals):
        if len(residuals := residuals[np.isfinite(residuals)]):
            shocks = np.sort(residuals - residuals.mean())[(draws * len(residuals)).astype(int)]
            paths = fftconvolve(shocks, forecast.impulse[row, :, None], axes=0)
            errors[row] = quantiles_of(paths[:horizon])
    return forecast.around_centre(errors * np.asarray(forecast.gain)[..., None])


def _recentre(quantiles: list[np.ndarray], forecasts: Uncalibrated) -> np.ndarray:
    if not quantiles:
        return forecasts.quantiles
    offsets = np.median([each - each[..., [MEDIAN]] for each in quantiles], axis=0)
    offsets = offsets.reshape(-1, len(LEVELS))
    # A model that saw no error at all knows less than the combination does.
    return np.where(
        offsets.any(axis=1, keepdims=True),
        forecasts.medians[:, None] + offsets,
        forecasts.quantiles,
    )
