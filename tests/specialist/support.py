"""Histories made from arrays, and models run on them as the engine would."""

import pickle

import numpy as np

from truecast.core.calendar import Calendar
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.core.settings import ForecastSettings
from truecast.engine.plan import BacktestPlan
from truecast.models import registry
from truecast.prepare.history import prepare_history

MONTHLY, DAILY, YEARLY = Calendar("month"), Calendar("day"), Calendar("month", 12)
Q10, Q90 = 2, -3


def ragged(rows):
    return Ragged(np.concatenate(rows, dtype=float), offsets_of(np.array([len(r) for r in rows])))


def panel_of(rows, calendar=MONTHLY, **more):
    """Series that all end at period -1."""
    y = ragged(list(rows))
    for kind in {"known", "past"} & more.keys():
        more[kind] = {name: ragged(list(x)) for name, x in more[kind].items()}
    ids = np.array([f"s{row:03}" for row in range(len(y))], object)
    return Panel(ids, -y.lengths, y, calendar, **more)


def history_of(panel, horizon):
    return prepare_history(panel, np.arange(len(panel)), None, ForecastSettings(horizon=horizon))


def paired(panel):
    return BacktestPlan.of(panel, ForecastSettings(models=["range_var"])).for_models(panel)


def learned(name, history, **options):
    """Through a pickle, as it travels to the shards."""
    return pickle.loads(pickle.dumps(registry.create(name, options).learn(history)))


def run(name, panel, horizon=3, **options):
    history = history_of(panel, horizon)
    forecast = learned(name, history, **options).predict(history)
    assert not forecast.failures
    assert np.isfinite(forecast.quantiles).all()
    assert (np.diff(forecast.quantiles) >= 0).all()
    return forecast


def estimates(forecast, row=0):
    return {name: values[row] for name, values in forecast.estimates.items()}


def coverage(forecast, actuals):
    """Of the 80% interval."""
    quantiles = forecast.quantiles
    return np.mean((quantiles[..., Q10] <= actuals) & (actuals <= quantiles[..., Q90]))


def awkward_series():
    """Short, flat, all-zero, huge and negative, beside an ordinary one."""
    noise = np.random.default_rng(0).normal(size=40)
    return [[5.0], [3.0, 4.0], [7.0] * 30, [0.0] * 30, 4e12 + noise, noise - 5, 50 + noise.cumsum()]
