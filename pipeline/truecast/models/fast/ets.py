"""Automatic exponential smoothing: each form is fitted, and all are averaged by their AICc."""

from collections.abc import Sequence

import numpy as np

from truecast.core.kernels import fit_line, kernel
from truecast.core.panel import Ragged
from truecast.models.base import Model
from truecast.models.fast.smoothing import ADDITIVE, DAMPED, MULTIPLICATIVE, NONE, run, search
from truecast.models.forecast import Forecast, LinearForecast
from truecast.prepare.history import History
from truecast.prepare.seasonality import repeated, seasonal_pattern

TRENDS = {"N": NONE, "A": ADDITIVE, "D": DAMPED}
SEASONS = {"N": NONE, "A": ADDITIVE, "M": MULTIPLICATIVE}
ALL_FORMS = tuple(trend + season for season in SEASONS for trend in TRENDS)
SOFTENING = 0.1  # Akaike weights would use 0.5, and put too much weight on the winner
INDEX_COST = 0.6  # in parameters: a shrunken seasonal index is less than a free one


class Ets(Model):
    """A form is a trend (None, Additive, Damped) and a season (None, Additive, Multiplicative)."""

    def __init__(self, forms: Sequence[str] = ALL_FORMS) -> None:
        if not forms or not set(forms) <= set(ALL_FORMS):
            raise ValueError(f"forms must be among {', '.join(ALL_FORMS)}")
        self.forms = np.array([(TRENDS[form[0]], SEASONS[form[1]]) for form in forms])

    def predict(self, history: History) -> Forecast:
        return self.smooth(history.cleaned, history.season, history.horizon, history.is_log)

    def smooth(
        self, y: Ragged, season: int, horizon: int, is_relative: np.ndarray
    ) -> LinearForecast:
        """Errors are in proportion to the level where `is_relative`."""
        paths, residuals = _fit_each(y.values, y.offsets, season, horizon, is_relative, self.forms)
        centre, impulse, gain, *by_trend = paths
        return LinearForecast(
            centre=centre,
            impulse=impulse,
            gain=gain,
            residuals=y.with_values(residuals),
            alternatives=[by_trend[trend] for trend in np.unique(self.forms[:, 0])],
        )


@kernel
def _fit_each(
    values: np.ndarray,
    offsets: np.ndarray,
    season: int,
    horizon: int,
    is_relative: np.ndarray,
    forms: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    paths = np.empty((6, len(offsets) - 1, horizon))
    residuals = np.zeros(len(values))
    for row in range(len(offsets) - 1):
        y = values[offsets[row] : offsets[row + 1]]
        n, low, high = len(y), y.min(), y.max()
        if low == high:
            paths[:, row] = low
            paths[1:3, row] = 1.0
            continue
        # The search is in float32, so what it sees must be neither huge nor nearly constant.
        shift = 0.0 if 0 < low < 0.99 * high else y[-1]
        z = (y - shift) / (high - low)
        sizes = _local_sizes(z, season) if is_relative[row] and shift == 0 else np.ones(n)
        fitted, impulse = _fit(z, sizes, season, horizon, forms)
        for t in range(n):
            residuals[offsets[row] + t] = (
                (z[t] - fitted[0, t]) * (high - low) * sizes[-1] / sizes[t]
            )
        for step in range(horizon):
            paths[0, row, step] = fitted[0, n + step] * (high - low) + shift
            paths[1, row, step] = impulse[step]
            growth = fitted[0, n + step] / sizes[-1] if sizes[0] != 1 else 1.0
            paths[2, row, step] = max(growth, 0.25)
            for trend in range(3):
                paths[3 + trend, row, step] = fitted[1 + trend, n + step] * (high - low) + shift
    return paths, residuals


@kernel
def _local_sizes(z: np.ndarray, season: int) -> np.ndarray:
    """The level around each point, which relative errors are measured against."""
    sizes, rate = z.copy(), 1 / max(season / 2, 2)
    for t in range(1, len(z)):
        sizes[t] = sizes[t - 1] + rate * (z[t] - sizes[t - 1])
    for t in range(len(z) - 2, -1, -1):
        sizes[t] = sizes[t + 1] + rate * (sizes[t] - sizes[t + 1])
    return sizes


@kernel
def _fit(
    z: np.ndarray, sizes: np.ndarray, season: int, horizon: int, forms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The average path and then that of each kind of trend, and the average impulse response."""
    n = len(z)
    single, weights = z.astype(np.float32), ((sizes.mean() / sizes) ** 2).astype(np.float32)
    paths, impulses = np.zeros((len(forms), n + horizon)), np.zeros((len(forms), horizon))
    scores = np.full(len(forms), np.inf)
    pattern, adjusted, last_kind = np.zeros(1), z, NONE
    for k in range(len(forms)):
        trend, kind = forms[k, 0], forms[k, 1]
        if kind != last_kind:
            (pattern, adjusted), last_kind = _deseasonalise(z, season, kind), kind
        if len(pattern) == 1 and kind != NONE:
            if forms[0, 1] == NONE:
                continue
            kind = NONE  # only seasonal forms were asked for, and there is no season to fit
        start = _initial_state(adjusted, pattern, trend)
        parameters, loss = search(single, weights, start, (trend, kind), season)
        paths[k], impulses[k] = run(z, start, parameters, kind, horizon)
        count = 3 + 2 * (trend != NONE) + (trend == DAMPED) + INDEX_COST * (len(pattern) - 1)
        scores[k] = n * np.log(loss + 1e-12) + 2 * count * n / max(n - count - 1, 0.5)

    averages = np.empty((4, n + horizon))
    averages[0] = _average(paths, scores)
    for trend in range(3):
        averages[1 + trend] = _average(paths, np.where(forms[:, 0] == trend, scores, np.inf))
    return averages, _average(impulses, scores)


@kernel
def _average(paths: np.ndarray, scores: np.ndarray) -> np.ndarray:
    weights = np.exp(SOFTENING * (scores.min() - scores))
    weights /= weights.sum()
    average = np.zeros(paths.shape[1])
    for k in range(len(paths)):
        if weights[k] != 0:
            for t in range(len(average)):
                average[t] += weights[k] * paths[k, t]
    return average


@kernel
def _deseasonalise(z: np.ndarray, season: int, kind: int) -> tuple[np.ndarray, np.ndarray]:
    """The seasonal indices and the series without them; a single zero where there are none."""
    if kind == NONE or (kind == MULTIPLICATIVE and z.min() <= 0):
        return np.zeros(1), z
    pattern, strength = seasonal_pattern(np.log(z) if kind == MULTIPLICATIVE else z, season, z)
    if strength == 0:
        return np.zeros(1), z
    if kind == MULTIPLICATIVE:
        return np.exp(pattern), z / repeated(np.exp(pattern), len(z))
    return pattern, z - repeated(pattern, len(z))


@kernel
def _initial_state(adjusted: np.ndarray, pattern: np.ndarray, trend: int) -> np.ndarray:
    opening = adjusted[: max(10, len(pattern))]
    level, slope = fit_line(opening)
    start = np.empty(2 + len(pattern))
    if trend == ADDITIVE:
        slope = fit_line(adjusted)[1]
    start[1] = slope * (trend != NONE)
    start[0] = (level + adjusted[:3].mean()) / 2 - start[1]
    start[2:] = pattern
    return start
