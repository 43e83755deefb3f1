"""The forecasts that any model should beat."""

from dataclasses import dataclass

import numpy as np

from truecast.core.kernels import kernel
from truecast.core.panel import Ragged, ranges
from truecast.models.base import Model
from truecast.models.forecast import Forecast, LinearForecast
from truecast.prepare.history import History


class Naive(Model):
    def predict(self, history: History) -> Forecast:
        return _repeat_last(history, np.ones(len(history), int))


class SeasonalNaive(Model):
    def predict(self, history: History) -> Forecast:
        lags = np.where(history.y.lengths >= history.season, history.season, 1)
        return _repeat_last(history, lags)


class Drift(Model):
    def predict(self, history: History) -> Forecast:
        y, steps = history.y, np.arange(1, history.horizon + 1)
        spans = np.maximum(y.lengths - 1, 1)[:, None]
        slopes = (y.tail(1) - y.values[y.offsets[:-1], None]) / spans
        return LinearForecast(
            centre=y.tail(1) + slopes * steps,
            impulse=np.ones(history.shape),
            gain=np.sqrt(1 + steps / spans),  # the slope is itself an estimate
            residuals=y.with_values(_changes(y, np.ones(len(y), int)) - y.spread(slopes[:, 0])),
        )


@dataclass(frozen=True)
class MovingAverage(Model):
    window: int | None = None  # a season by default, and at least three periods

    def predict(self, history: History) -> Forecast:
        y, window = history.y, self.window or max(history.season, 3)
        recent = y.tail(min(window, y.lengths.max()))
        last = recent[:, -1:]
        level = last + np.nanmean(recent - last, axis=1, keepdims=True)
        impulse = np.full(history.shape, 1 / window)
        impulse[:, 0] = 1
        return LinearForecast(
            centre=np.repeat(level, history.horizon, axis=1),
            impulse=impulse,
            residuals=y.with_values(_errors(y.values, y.offsets, window)),
        )


def _repeat_last(history: History, lags: np.ndarray) -> Forecast:
    y = history.y
    phases = np.arange(history.horizon) % lags[:, None]
    # A series of exactly one season has no seasonal change yet to measure its errors by.
    changes = _changes(y, np.where(y.lengths > lags, lags, 1))
    return LinearForecast(
        centre=y.values[(y.offsets[1:] - lags)[:, None] + phases],
        impulse=(phases == 0).astype(float),
        residuals=y.with_values(changes),
    )


def _changes(y: Ragged, lags: np.ndarray) -> np.ndarray:
    changes = y.values - y.values[np.arange(len(y.values)) - y.spread(lags)]
    changes[ranges(y.offsets[:-1], lags)] = np.nan
    return changes


@kernel
def _errors(values: np.ndarray, offsets: np.ndarray, window: int) -> np.ndarray:
    """Each value less the mean of the `window` before it."""
    errors = np.full(len(values), np.nan)
    for row in range(len(offsets) - 1):
        total = 0.0
        for t in range(offsets[row] + 1, offsets[row + 1]):
            seen = t - offsets[row]
            total += values[t - 1] - (values[t - 1 - window] if seen > window else 0.0)
            errors[t] = values[t] - total / min(seen, window)
    return errors
