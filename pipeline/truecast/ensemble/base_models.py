"""Models fitted at one origin. A series that one fails on gets the fallback's forecast."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np

from truecast.core.errors import InputError
from truecast.core.fallbacks import FALLBACK
from truecast.core.panel import Ragged, ranges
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
        cls,
        names: Iterable[str],
        sample: History,
        settings: ForecastSettings,
        limits: dict[str, np.ndarray],
    ) -> "BaseModels":
        return cls({name: _fit(name, sample, settings) for name in names}, limits)

    def covers(self, name: str, history: History) -> np.ndarray:
        if name not in self.limits:
            return np.ones(len(history), bool)
        return np.isin(history.panel.hashes, self.limits[name])

    def predict_all(self, history: History) -> dict[str, Forecast]:
        return {name: self.predict(name, history) for name in self.models}

    def predict(self, name: str, history: History) -> Forecast:
        model, covered = self.models[name], self.covers(name, history)
        with np.errstate(all="ignore"):
            forecast = model.predict(history) if covered.all() else _within(model, history, covered)
            broken = np.flatnonzero(~np.isfinite(forecast.median + forecast.spread).all(axis=1))
        return _with_fallbacks(forecast, history, broken) if len(broken) else forecast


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
    except (InputError, MemoryError, OSError):
        raise
    except Exception as error:
        return _Failed(f"{type(error).__name__}: {error}")


def _within(model: Model, history: History, covered: np.ndarray) -> Forecast:
    rest, rows = _Failed(OUTSIDE_LIMIT).predict(history), np.flatnonzero(covered)
    if not len(rows):
        return rest
    part = model.predict(history.take(rows))
    quantiles, means = rest.quantiles, rest.mean
    quantiles[rows], means[rows] = part.quantiles, part.mean
    failures = dict.fromkeys(np.flatnonzero(~covered).tolist(), OUTSIDE_LIMIT)
    failures |= {int(rows[row]): reason for row, reason in part.failures.items()}

    def scatter(values: np.ndarray, places: np.ndarray) -> np.ndarray:
        whole = np.full(len(places), np.nan)
        whole[places] = values
        return whole

    def path(part: Ragged) -> Ragged:
        return history.y.with_values(scatter(part.values, history.y.spread(covered)))

    return QuantileForecast(
        values=quantiles,
        means=means,
        failures=failures,
        residuals=None if part.residuals is None else path(part.residuals),
        estimates={name: scatter(values, covered) for name, values in part.estimates.items()},
        components={name: path(values) for name, values in part.components.items()},
    )


def _with_fallbacks(forecast: Forecast, history: History, broken: np.ndarray) -> Forecast:
    """It keeps its form, as the other series' spreads and intervals are worked out from that."""
    fallback = registry.create(FALLBACK, {}).predict(history.take(broken))

    def spliced(own: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
        whole = np.broadcast_to(own, (len(history), *np.shape(other)[1:])).copy()
        whole[broken] = other
        return whole

    reasons = dict.fromkeys(broken.tolist(), "its forecast was not finite") | forecast.failures
    alternatives = [spliced(view, fallback.median) for view in forecast.alternatives]
    forecast = replace(forecast, failures=reasons, alternatives=alternatives)
    if isinstance(forecast, LinearForecast) and isinstance(fallback, LinearForecast):
        residuals = forecast.residuals.values.copy()
        residuals[ranges(history.y.offsets[broken], fallback.residuals.lengths)] = (
            fallback.residuals.values
        )
        return replace(
            forecast,
            centre=spliced(forecast.centre, fallback.centre),
            impulse=spliced(forecast.impulse, fallback.impulse),
            gain=spliced(forecast.gain, fallback.gain),
            is_log=spliced(forecast.is_log, False),
            residuals=history.y.with_values(residuals),
        )
    return QuantileForecast(
        **{field.name: getattr(forecast, field.name) for field in fields(Forecast)},
        values=spliced(forecast.quantiles, fallback.quantiles),
        means=spliced(forecast.mean, fallback.mean),
    )
