"""What a model has to say of its latest fit, for the `estimates` and `components` tables."""

from collections.abc import Iterator

import numpy as np

from truecast.backtest.rows import Columns
from truecast.diagnostics.diagnosis import REGRESSOR, diagnose
from truecast.models.forecast import Forecast
from truecast.prepare.history import History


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
