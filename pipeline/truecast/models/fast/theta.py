"""The Theta method: simple smoothing of the adjusted series, plus half of its long-run slope."""

import numpy as np

from truecast.core.kernels import extremes, fit_line, kernel, logs
from truecast.models.base import Model
from truecast.models.fast.smoothing import NONE, run, search
from truecast.models.forecast import Forecast, LinearForecast
from truecast.prepare.history import History
from truecast.prepare.seasonality import repeated, seasonal_pattern


class Theta(Model):
    def predict(self, history: History) -> Forecast:
        y, season = history.cleaned, history.season
        (centre, impulse, gain), errors = _fit_each(y.values, y.offsets, season, history.horizon)
        residuals = y.with_values(errors)
        return LinearForecast(centre=centre, impulse=impulse, gain=gain, residuals=residuals)


@kernel
def _fit_each(
    values: np.ndarray, offsets: np.ndarray, season: int, horizon: int
) -> tuple[np.ndarray, np.ndarray]:
    paths, residuals = np.empty((3, len(offsets) - 1, horizon)), np.empty(len(values))
    for row in range(len(offsets) - 1):
        y = values[offsets[row] : offsets[row + 1]]
        n, is_positive = len(y), extremes(y)[0] > 0
        pattern, _ = seasonal_pattern(logs(y, is_positive), season, y)
        for phase in range(season if is_positive else 0):
            pattern[phase] = np.exp(pattern[phase])
        indices = repeated(pattern, n + horizon)
        adjusted = np.empty(n)
        for t in range(n):
            adjusted[t] = y[t] / indices[t] if is_positive else y[t] - indices[t]
        path = _smooth_with_drift(adjusted, paths[1, row])
        for t in range(n):
            residuals[offsets[row] + t] = adjusted[t] - path[t]
        for t in range(n, n + horizon):
            paths[0, row, t - n] = path[t] * indices[t] if is_positive else path[t] + indices[t]
            paths[2, row, t - n] = indices[t] if is_positive else 1.0
    return paths, residuals


@kernel
def _smooth_with_drift(y: np.ndarray, impulse: np.ndarray) -> np.ndarray:
    """The path over the history and the horizon. It fills in the impulse response."""
    n, drift, size = len(y), fit_line(y)[1] / 2, 0.0
    z, single, path = np.empty(n), np.empty(n, np.float32), np.empty(n + len(impulse))
    for t in range(n):
        z[t] = y[t] - y[-1] - drift * (t + 1 - n)
        size = max(size, abs(z[t]))
    for t in range(n):
        single[t] = z[t] = z[t] / size if size > 0 else 0.0
    start, weights = np.zeros(3), np.full(n, 1.0, np.float32)
    start[0] = (z[0] + z[:4].mean()) / 2
    parameters, _ = search(single, weights, start, NONE, NONE, 1)
    run(z, start, parameters, NONE, path, impulse)
    for t in range(len(path)):
        path[t] = path[t] * size + y[-1] + drift * (t + 1 - n)
    return path
