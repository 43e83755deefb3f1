"""Every test that a forecast allows, as named numbers and named paths."""

from collections import defaultdict

import numpy as np

from truecast.core.panel import Ragged
from truecast.diagnostics.least_squares import least_squares_tests
from truecast.diagnostics.serial import serial_tests
from truecast.models.forecast import Forecast
from truecast.prepare.history import History

REGRESSOR = "regressor:"  # the components so named are the columns of a least-squares fit

Details = tuple[dict[str, np.ndarray], dict[str, Ragged]]


def diagnose(history: History, forecast: Forecast) -> Details:
    assert forecast.residuals is not None
    parameters = np.nan_to_num(forecast.estimates.get("arma_parameters", np.zeros(len(history))))
    # A residual in a gap only says how the gap was filled.
    is_filled = np.isnan(history.panel.y.values)
    real = history.y.with_values(np.where(is_filled, np.nan, forecast.residuals.values))
    numbers, paths = serial_tests(real, history.season, parameters), {"residual": real}
    regressors = [x for name, x in forecast.components.items() if name.startswith(REGRESSOR)]
    if regressors:
        more = _least_squares(forecast.residuals, regressors, history.season, parameters)
        return numbers | more[0], paths | more[1]
    return numbers, paths


def _least_squares(
    residuals: Ragged, regressors: list[Ragged], season: int, parameters: np.ndarray
) -> Details:
    numbers: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(residuals), np.nan))
    paths: dict[str, Ragged] = defaultdict(lambda: residuals.with_values(residuals.values * np.nan))
    for row, errors in enumerate(residuals):
        used = np.isfinite(errors)
        columns = [x[row][used] for x in regressors if np.isfinite(x[row]).any()]
        if columns:
            x, has_own_lags = np.column_stack(columns), parameters[row] > 0
            values, along = least_squares_tests(errors[used], x, season, has_own_lags)
            for name, value in values.items():
                numbers[name][row] = value
            for name, path in along.items():
                paths[name][row][used] = path
    return numbers, paths
