"""Histories made from plain arrays, and one series' share of a forecast."""

import numpy as np
from scipy.signal import lfilter

from truecast.core.calendar import Calendar
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.core.settings import ForecastSettings
from truecast.models import registry
from truecast.prepare.history import prepare_history

YEARLY, QUARTERLY, MONTHLY = Calendar("month", 12), Calendar("month", 3), Calendar("month")
DAILY, HOURLY = Calendar("day"), Calendar("minute", 60)


def ragged(rows):
    return Ragged(np.concatenate(rows, dtype=float), offsets_of([len(row) for row in rows]))


def history_of(rows, calendar=YEARLY, horizon=6, static=None, **covariates):
    """`known` and `past` map each name to a row for each series."""
    panel = Panel(
        ids=np.array([f"s{k}" for k in range(len(rows))], object),
        starts=np.zeros(len(rows), int),
        y=ragged(rows),
        calendar=calendar,
        static=static or {},
        **{kind: {name: ragged(x) for name, x in xs.items()} for kind, xs in covariates.items()},
    )
    settings = ForecastSettings(horizon=horizon, window=100_000)
    return prepare_history(panel, np.arange(len(rows)), None, settings)


def predict(name, history, **options):
    forecast = registry.create(name, options).learn(history).predict(history)
    assert not forecast.failures
    return forecast


def estimates_of(forecast):
    return {name: values[0] for name, values in forecast.estimates.items()}


def noise(length, seed=0):
    return np.random.default_rng(seed).standard_normal(length)


def arma(length, ar=(), ma=(), seed=0):
    return lfilter([1, *ma], [1, *-np.array(ar)], noise(length + 100, seed))[100:]
