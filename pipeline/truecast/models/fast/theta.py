"""The Theta method: simple smoothing of the adjusted series, plus half of its long-run slope."""

import numpy as np

from truecast.core.kernels import fit_line, kernel
from truecast.models.base import Model
from truecast.models.fast.smoothing import NONE, run, search
from truecast.models.forecast import Forecast, LinearForecast
from truecast.prepare.history import History
from truecast.prepare.seasonality import repeated, seasonal_pattern

_SIMPLE = (NONE, NONE)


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
        n, is_positive = len(y), y.min() > 0
        pattern, _ = seasonal_pattern(np.log(y) if is_positive else y, season, y)
        factors = repeated(np.exp(pattern * is_positive), n + horizon)
        terms = repeated(pattern * (not is_positive), n + horizon)
        adjusted = (y - terms[:n]) / factors[:n]
        path, impulse = _smooth_with_drift(adjusted, horizon)
        for t in range(n):
            residuals[offsets[row] + t] = adjusted[t] - path[t]
        for t in range(n, n + horizon):
            paths[0, row, t - n] = path[t] * factors[t] + terms[t]
            paths[1, row, t - n], paths[2, row, t - n] = impulse[t - n], factors[t]
    return paths, residuals


@kernel
def _smooth_with_drift(y: np.ndarray, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    drift = fit_line(y)[1] / 2 * np.arange(1 - len(y), horizon + 1) + y[-1]
    z = y - drift[: len(y)]
    size = np.abs(z).max()
    z /= size if size > 0 else 1.0
    start = np.array([(z[0] + z[:4].mean()) / 2, 0.0, 0.0])
    parameters, _ = search(z.astype(np.float32), np.ones(len(z), np.float32), start, _SIMPLE, 1)
    path, impulse = run(z, start, parameters, NONE, horizon)
    return path * size + drift, impulse
