"""Direct autoregression, pooled: one ridge regression for each step, shared by all series."""

from dataclasses import dataclass

import numpy as np

from truecast.core.distribution import NORMAL_QUANTILES
from truecast.core.kernels import kernel
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.history import History
from truecast.prepare.transform import from_working

MOST_WINDOWS = 6000
RIDGE = 1.0


@dataclass(frozen=True)
class PooledAutoregression(Model):
    weights: np.ndarray | None = None  # by lag and step
    sd: np.ndarray | None = None  # of the errors at each step, in typical changes

    def learn(self, sample: History) -> Model:
        y, horizon, lags = sample.working, sample.horizon, _lags(sample)
        rows, ends = _pick_windows(y.lengths, horizon)
        windows, _, sizes = _windows(y.values, y.offsets, rows, ends, lags, horizon, sample.season)
        windows = windows[sizes > 0]
        inputs, targets = windows[:, : len(lags) + 1], windows[:, len(lags) + 1 :]
        # A wild window counts for less, much as it would under absolute error.
        damping = 1 / np.sqrt(1 + np.abs(windows).mean(axis=1, keepdims=True) ** 2)
        inputs, targets = inputs * damping, targets * damping
        gram = (inputs.T @ inputs).astype(float)
        # Overlapping windows say less than their number suggests, the more so the further ahead.
        penalty = RIDGE * horizon**0.5 * (1 + np.trace(gram) / max(len(inputs), 1))
        weights = np.linalg.solve(gram + penalty * np.eye(len(gram)), inputs.T @ targets)
        errors = np.abs(targets - inputs @ weights.astype(np.float32))
        walk = np.sqrt(np.arange(1, horizon + 1))
        sd = 1.25 * (errors.sum(axis=0) + len(lags) * walk) / (damping.sum() + len(lags))
        return PooledAutoregression(weights, np.maximum.accumulate(sd))

    def predict(self, history: History) -> Forecast:
        assert self.weights is not None and self.sd is not None, "it must learn first"
        y, rows = history.working, np.arange(len(history))
        inputs, levels, sizes = _windows(
            y.values, y.offsets, rows, y.lengths, _lags(history), 0, history.season
        )
        centre = levels[:, None] + sizes[:, None] * (inputs @ self.weights)
        quantiles = centre[..., None] + sizes[:, None, None] * self.sd[:, None] * NORMAL_QUANTILES
        return QuantileForecast(values=from_working(quantiles, history.is_log[:, None, None]))


def _lags(history: History) -> np.ndarray:
    """Every recent lag, and those around one and two times each cycle that is not too long."""
    near = min(max(2 * history.season + 1, 6), 50)
    lags = [np.arange(1, near + 1)]
    for cycle in history.panel.calendar.cycles[:2]:
        reach = min(history.horizon, round(cycle), 60)
        lags += [np.arange(lag - reach, lag + 2) + 1 for lag in (round(cycle), round(2 * cycle))]
    return np.unique(np.concatenate(lags))


def _pick_windows(lengths: np.ndarray, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and the lengths of history, of windows with a whole horizon after them."""
    counts = np.maximum(lengths - horizon - 2, 0)
    picks = np.unique(np.linspace(0, counts.sum(), MOST_WINDOWS, endpoint=False).astype(int))
    picks = picks[picks < counts.sum()]
    rows = np.searchsorted(np.cumsum(counts), picks, side="right")
    return rows, picks - (np.cumsum(counts) - counts)[rows] + 3


@kernel
def _windows(
    values: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    ends: np.ndarray,
    lags: np.ndarray,
    horizon: int,
    season: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lags, a constant and the horizon: each less the recent level, over the typical change."""
    windows = np.zeros((len(rows), len(lags) + 1 + horizon), np.float32)
    levels, sizes = np.empty(len(rows)), np.zeros(len(rows))
    for i in range(len(rows)):
        y, end = values[offsets[rows[i]] :], ends[i]
        levels[i] = y[max(end - season, 0) : end].mean()
        first = max(end - max(3 * season, 12), 1)
        for t in range(first, end):
            sizes[i] += abs(y[t] - y[t - 1]) / (end - first)
        if sizes[i] > 0:
            for k, lag in enumerate(lags):
                t = end - lag
                if t < 0:  # before its start, a series is taken to repeat its first season
                    t = t % season if end >= season else -1
                windows[i, k] = (y[t] - levels[i]) / sizes[i] if t >= 0 else 0.0
            windows[i, len(lags)] = 1.0
            for step in range(horizon):
                windows[i, len(lags) + 1 + step] = (y[end + step] - levels[i]) / sizes[i]
    return windows, levels, sizes
