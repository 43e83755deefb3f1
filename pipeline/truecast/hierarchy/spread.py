"""How far a total strays from its forecast, learned from the past of the summed series itself.

Summing series first takes in how they move together. Errors of the sum over steps take in how
steps do. The direct forecasts here only give the spread: the published means stay the centre.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.ensemble.location_scale import PRIOR_SPREAD, trimmed_mean
from truecast.hierarchy.request import Span
from truecast.models import registry
from truecast.models.forecast import LinearForecast
from truecast.prepare.history import History, prepare_history, window_of
from truecast.tables import LEVELS

# Each fits a series alone, so that one's origin is no other's future.
MODELS = ("ets", "theta", "ridge_ar", "multi_seasonal")
MOST_ORIGINS, MOST_TRIALS, MOST_POINTS = 60, 3000, 400_000
PRIOR_ERRORS = 2  # how many independent errors the models' own spread counts for
ENOUGH_ERRORS = 30  # with this many, the errors' own shape counts as much as Student's


@dataclass(frozen=True)
class DirectForecast:
    """By series and span, a forecast of the total and its standard deviation."""

    mean: np.ndarray
    sd: np.ndarray
    history: History

    @classmethod
    def of(cls, panel: Panel, spans: list[Span], settings: ForecastSettings) -> "DirectForecast":
        history = prepare_history(panel, np.arange(len(panel)), None, settings)
        with np.errstate(all="ignore"):
            forecasts = [registry.create(name, {}).predict(history) for name in MODELS]
            means = np.array([np.maximum(f.mean, history.floor[:, None]) for f in forecasts])
            sds = [_sd(f, spans) for f in forecasts if isinstance(f, LinearForecast)]
        mean = over(trimmed_mean(means), spans)
        guess = PRIOR_SPREAD * np.abs(mean) * (history.y.lengths[:, None] < 4)
        return cls(mean, np.hypot(np.median(sds, axis=0), guess), history)


def over(by_step: np.ndarray, spans: list[Span]) -> np.ndarray:
    return np.column_stack([by_step[:, first - 1 : last].sum(axis=1) for first, last in spans])


def _sd(forecast: LinearForecast, spans: list[Span]) -> np.ndarray:
    """A shock counts once for each step of the span that it lingers in."""
    shock = forecast.spread / np.sqrt(np.cumsum(forecast.impulse**2, axis=1))
    lingering = np.cumsum(forecast.impulse, axis=1)

    def sd(first: int, last: int) -> np.ndarray:
        weights, width = lingering[:, :last].copy(), last - first + 1
        weights[:, width:] -= lingering[:, : first - 1]
        return shock[:, first - 1 : last].mean(axis=1) * np.linalg.norm(weights, axis=1)

    return np.column_stack([forecast.spread[:, a - 1] if a == b else sd(a, b) for a, b in spans])


def multiples(panel: Panel, spans: list[Span], settings: ForecastSettings) -> np.ndarray:
    """Quantiles of the error in standard deviations: for dense series then sparse ones, by span."""
    horizon = max(last for _, last in spans)
    rows, origins = _trials(panel, horizon, settings)
    if not len(rows):
        return np.tile(_quantiles(np.empty(0), 0), (2, len(spans), 1))
    direct = DirectForecast.of(panel.between(rows, panel.starts[rows], origins), spans, settings)
    actuals = over(panel.after(rows, origins, horizon), spans)
    with np.errstate(all="ignore"):
        errors = (actuals - direct.mean) / direct.sd
    found = np.empty((2, len(spans), len(LEVELS)))
    for is_sparse, span in np.ndindex(2, len(spans)):
        known = np.isfinite(errors[:, span]) & (direct.history.is_sparse == is_sparse)
        seen = errors[known, span]
        # Trials overlap in time, and series share their shocks.
        stretches = len(np.unique(origins[known] // spans[span][1]))
        independent = min(stretches * np.sqrt(len(np.unique(rows[known]))), len(seen))
        # This bias is not the published mean's, so only sparse series keep their skew.
        found[is_sparse, span] = _quantiles(seen if is_sparse else np.r_[seen, -seen], independent)
    return found


def _trials(panel: Panel, horizon: int, settings: ForecastSettings) -> tuple[np.ndarray, ...]:
    """Rows and earlier origins to forecast from, in the later two thirds of each history."""
    stride = panel.calendar.coprime(horizon // 6)
    series = np.argsort(panel.hashes)[:MOST_TRIALS]
    rows = np.repeat(series, MOST_ORIGINS)
    back = np.tile(1 + stride * np.arange(MOST_ORIGINS), len(series))
    usable = np.flatnonzero(back <= (panel.y.lengths[rows] - 3) * 2 / 3)
    usable = np.random.default_rng(0).permutation(usable)
    rows, origins = rows[usable], panel.ends[rows[usable]] - back[usable]
    has_value = ~np.isnan(panel.values_at(rows, origins))
    rows, origins = rows[has_value], origins[has_value]
    points = np.minimum(origins - panel.starts[rows], window_of(panel.calendar, settings))
    count = min(max(int((np.cumsum(points) <= MOST_POINTS).sum()), MOST_ORIGINS), MOST_TRIALS)
    return rows[:count], origins[:count]


def _quantiles(errors: np.ndarray, independent: float) -> np.ndarray:
    """From few errors, Student's t of about their size. From many, their own quantiles."""
    degrees = independent + PRIOR_ERRORS
    if not len(errors):
        return stdtrit(degrees, LEVELS)
    size = np.minimum(np.abs(errors), np.quantile(np.abs(errors), 0.95))  # winsorised
    variance = (independent * np.mean(size**2) + PRIOR_ERRORS) / degrees
    weight = independent / (independent + ENOUGH_ERRORS)
    student = np.sqrt(variance) * stdtrit(degrees, LEVELS)
    return weight * np.quantile(errors, LEVELS) + (1 - weight) * student
