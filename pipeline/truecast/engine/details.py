"""Numbers and paths from a model's latest fit, for the `estimates` and `components` tables."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from truecast.core.columns import Columns, Tables, to_table
from truecast.core.settings import ForecastSettings
from truecast.diagnostics.diagnosis import REGRESSOR, diagnose
from truecast.diagnostics.replay import one_step_errors
from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.model import Ensemble
from truecast.models.forecast import Forecast
from truecast.prepare.history import History


def details(
    history: History,
    published: Forecast,
    ensemble: Ensemble,
    others: BaseModels,
    settings: ForecastSettings,
) -> Tables:
    """Of the members that the user named, and of the diagnosed models, which may be `others`."""
    spec = ensemble.spec
    made = {} if spec.auxiliary else published.members  # the default ones see another view
    named = [name for name in settings.models if name in spec.members]
    for name in dict.fromkeys([*named, *spec.diagnosed]):
        predict = partial((ensemble.members if name in spec.members else others).predict, name)
        forecast = made.get(name) or predict(history)
        if name in spec.diagnosed and forecast.residuals is None:
            forecast = replace(forecast, residuals=one_step_errors(predict, history))
        for table, columns in detail_columns(name, history, forecast, name in spec.diagnosed):
            yield table, to_table(table, columns, history.panel.calendar)


def detail_columns(
    name: str, history: History, forecast: Forecast, is_diagnosed: bool
) -> Iterator[tuple[str, Columns]]:
    panel, components = history.panel, forecast.components
    numbers, paths = diagnose(history, forecast) if is_diagnosed else ({}, {})
    paths |= {label: components[label] for label in components if not label.startswith(REGRESSOR)}
    for label, values in (forecast.estimates | numbers).items():
        kept = ~np.isnan(values)
        yield (
            "estimates",
            dict(model=name, unique_id=panel.ids[kept], name=label, value=values[kept]),
        )
    for label, path in paths.items():
        kept = ~np.isnan(path.values)
        ids, periods = panel.y.spread(panel.ids)[kept], panel.periods[kept]
        yield (
            "components",
            dict(model=name, unique_id=ids, ds=periods, name=label, value=path.values[kept]),
        )
