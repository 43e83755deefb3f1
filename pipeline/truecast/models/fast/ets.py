"""Automatic exponential smoothing: each form is fitted, and all are averaged by their AICc."""

from collections.abc import Sequence

import numpy as np

from truecast.core.kernels import copy_into, extremes, fit_line, kernel, logs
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
        n, (low, high) = len(y), extremes(y)
        if low == high:
            for k in range(len(paths)):
                paths[k, row].fill(1.0 if 1 <= k <= 2 else low)
            continue
        # The search is in float32, so what it sees must be neither huge nor nearly constant.
        shift, unit, z = 0.0 if 0 < low < 0.99 * high else y[-1], high - low, np.empty(n)
        for t in range(n):
            z[t] = (y[t] - shift) / unit
        sizes = _local_sizes(z, season) if is_relative[row] and shift == 0 else np.full(n, 1.0)
        fitted, impulses, scores = _fit(z, sizes, season, horizon, forms)
        shares = _shares(scores, forms)
        averages, impulse = _averages(fitted, shares), _averages(impulses, shares[:1])[0]
        for t in range(n):
            residuals[offsets[row] + t] = (z[t] - averages[0, t]) * unit * sizes[-1] / sizes[t]
        for step in range(horizon):
            centre = averages[0, n + step]
            paths[0, row, step], paths[1, row, step] = centre * unit + shift, impulse[step]
            paths[2, row, step] = max(centre / sizes[-1] if sizes[0] != 1 else 1.0, 0.25)
            for trend in range(3):
                paths[3 + trend, row, step] = averages[1 + trend, n + step] * unit + shift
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
) -> tuple[np.ndarray, ...]:
    """Each form's path, its impulse response and its AICc."""
    n, size = len(z), sizes.mean()
    single, weights = np.empty(n, np.float32), np.empty(n, np.float32)
    for t in range(n):
        single[t], weights[t] = z[t], (size / sizes[t]) ** 2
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
        parameters, loss = search(single, weights, start, trend, kind, season)
        run(z, start, parameters, kind, paths[k], impulses[k])
        count = 3 + 2 * (trend != NONE) + (trend == DAMPED) + INDEX_COST * (len(pattern) - 1)
        scores[k] = n * np.log(loss + 1e-12) + 2 * count * n / max(n - count - 1, 0.5)
    return paths, impulses, scores


@kernel
def _shares(scores: np.ndarray, forms: np.ndarray) -> np.ndarray:
    """Each form's weight among them all, and then among those of each kind of trend."""
    shares = np.zeros((4, len(forms)))
    for group in range(4):
        best, total = np.inf, 0.0
        for k, score in enumerate(scores):
            if group == 0 or forms[k, 0] == group - 1:
                best = min(best, score)
        for k, score in enumerate(scores):
            if group == 0 or forms[k, 0] == group - 1:
                shares[group, k] = np.exp(SOFTENING * (best - score))
                total += shares[group, k]
        for k in range(len(forms)):
            shares[group, k] /= total
    return shares


@kernel
def _averages(paths: np.ndarray, shares: np.ndarray) -> np.ndarray:
    averages = np.zeros((len(shares), paths.shape[1]))
    for group in range(len(shares)):
        for k in range(len(paths)):
            share = shares[group, k]
            for t in range(paths.shape[1] if share else 0):  # or it may have overflowed
                averages[group, t] += share * paths[k, t]
    return averages


@kernel
def _deseasonalise(z: np.ndarray, season: int, kind: int) -> tuple[np.ndarray, np.ndarray]:
    """The seasonal indices and the series without them; a single zero where there are none."""
    if kind == NONE or (kind == MULTIPLICATIVE and extremes(z)[0] <= 0):
        return np.zeros(1), z
    pattern, strength = seasonal_pattern(logs(z, kind == MULTIPLICATIVE), season, z)
    if strength == 0:
        return np.zeros(1), z
    for phase in range(season if kind == MULTIPLICATIVE else 0):
        pattern[phase] = np.exp(pattern[phase])
    adjusted = repeated(pattern, len(z))
    for t, index in enumerate(adjusted):
        adjusted[t] = z[t] / index if kind == MULTIPLICATIVE else z[t] - index
    return pattern, adjusted


@kernel
def _initial_state(adjusted: np.ndarray, pattern: np.ndarray, trend: int) -> np.ndarray:
    opening = adjusted[: max(10, len(pattern))]
    level, slope = fit_line(opening)
    start = np.empty(2 + len(pattern))
    if trend == ADDITIVE:
        slope = fit_line(adjusted)[1]
    start[1] = slope * (trend != NONE)
    start[0] = (level + adjusted[:3].mean()) / 2 - start[1]
    copy_into(start[2:], pattern)
    return start
