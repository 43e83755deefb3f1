"""Models fitted at one origin. A series that one fails on gets the fallback's forecast."""

from dataclasses import dataclass, fields, replace

import numpy as np

from truecast.core.errors import InputError
from truecast.core.fallbacks import FALLBACK
from truecast.core.panel import Ragged
from truecast.core.settings import ForecastSettings
from truecast.models import registry
from truecast.models.base import Model
from truecast.models.forecast import Forecast, LinearForecast, QuantileForecast
from truecast.prepare.history import History
from truecast.tables import LEVELS

OUTSIDE_LIMIT = "the series is outside the limit set for this model"


@dataclass(frozen=True)
class BaseModels:
    models: dict[str, Model]
    limits: dict[str, np.ndarray]  # the hashes of the only series that a model may take

    @classmethod
    def fit(
        cls, samples: dict[str, History], settings: ForecastSettings, limits: dict[str, np.ndarray]
    ) -> BaseModels:
        """Each model that `samples` names, on its sample."""
        return cls({name: _fit(name, each, settings) for name, each in samples.items()}, limits)

    def covers(self, name: str, history: History) -> np.ndarray:
        if name not in self.limits:
            return np.ones(len(history), bool)
        return np.isin(history.panel.hashes, self.limits[name])

    def predict(self, name: str, history: History) -> Forecast:
        model, covered = self.models[name], self.covers(name, history)
        with np.errstate(all="ignore"):
            forecast = model.predict(history) if covered.all() else _within(model, history, covered)
            broken = ~np.isfinite(forecast.median + forecast.spread).all(axis=1)
        return _with_fallbacks(forecast, history, broken) if broken.any() else forecast


@dataclass(frozen=True)
class _Failed(Model):
    """Stands in for a model that raised, so that the failure is data like any other."""

    reason: str

    def predict(self, history: History) -> Forecast:
        return QuantileForecast(
            values=np.full((*history.shape, len(LEVELS)), np.nan),
            failures=dict.fromkeys(range(len(history)), self.reason),
        )


def _fit(name: str, sample: History, settings: ForecastSettings) -> Model:
    model = registry.create(name, settings.model_options.get(name, {}))
    try:
        return model.learn(sample)
    except InputError, MemoryError, OSError:
        raise
    except Exception as error:
        return _Failed(f"{type(error).__name__}: {error}")


def _within(model: Model, history: History, covered: np.ndarray) -> Forecast:
    if not len(rows := np.flatnonzero(covered)):
        return _Failed(OUTSIDE_LIMIT).predict(history)
    part = model.predict(history.take(rows))
    failures = dict.fromkeys(np.flatnonzero(~covered).tolist(), OUTSIDE_LIMIT)

    def path(own: Ragged) -> Ragged:
        return history.y.with_values(_spliced(np.nan, own.values, history.y.spread(covered)))

    return QuantileForecast(
        values=_spliced(np.nan, part.quantiles, covered),
        means=_spliced(np.nan, part.mean, covered),
        failures=failures | {int(rows[row]): reason for row, reason in part.failures.items()},
        residuals=part.residuals and path(part.residuals),
        estimates={name: _spliced(np.nan, x, covered) for name, x in part.estimates.items()},
        components={name: path(values) for name, values in part.components.items()},
    )


def _with_fallbacks(forecast: Forecast, history: History, broken: np.ndarray) -> Forecast:
    """It keeps its form, as the other series' spreads and intervals are worked out from that."""
    rows = np.flatnonzero(broken)
    other = registry.create(FALLBACK, {}).predict(history.take(rows))
    reasons = dict.fromkeys(rows.tolist(), "its forecast was not finite") | forecast.failures
    alternatives = [_spliced(each, other.median, broken) for each in forecast.alternatives]
    forecast = replace(forecast, failures=reasons, alternatives=alternatives)
    if isinstance(forecast, LinearForecast) and isinstance(other, LinearForecast):
        parts = ("centre", "impulse", "gain", "is_log")
        new: dict = {n: _spliced(getattr(forecast, n), getattr(other, n), broken) for n in parts}
        y = history.y
        errors = _spliced(forecast.residuals.values, other.residuals.values, y.spread(broken))
        return replace(forecast, residuals=y.with_values(errors), **new)
    return QuantileForecast(
        **{field.name: getattr(forecast, field.name) for field in fields(Forecast)},
        values=_spliced(forecast.quantiles, other.quantiles, broken),
        means=_spliced(forecast.mean, other.mean, broken),
    )


def _spliced(rest: np.ndarray | float, part: np.ndarray, where: np.ndarray) -> np.ndarray:
    whole = np.broadcast_to(rest, (len(where), *part.shape[1:])).copy()
    whole[where] = part
    return whole
