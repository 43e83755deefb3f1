"""The last step of every forecast before it is stored."""

import numpy as np

from truecast.models.forecast import Forecast, QuantileForecast
from truecast.models.registry import entry
from truecast.prepare.history import History
from truecast.prepare.pairs import in_order
from truecast.tables import MEDIAN


def postprocess(forecast: Forecast, history: History, model: str, method: str = "") -> Forecast:
    """With events and closures, in order, within bounds, and whole where the series is."""
    quantiles, mean = history.effect.apply(forecast.quantiles), history.effect.apply(forecast.mean)
    below, above = quantiles[..., MEDIAN::-1], quantiles[..., MEDIAN:]
    np.minimum.accumulate(below, axis=-1, out=below)
    np.maximum.accumulate(above, axis=-1, out=above)
    quantiles[history.is_count] = np.rint(quantiles[history.is_count])
    both = np.dstack([quantiles, mean])
    history.bounds.hold(both, history.panel.y)
    both[history.effect.is_closed] = 0  # whatever the floor
    quantiles, mean = both[..., :-1], both[..., -1]
    return QuantileForecast(
        model=model,
        interval_method=method or entry(model).interval_method,
        rows=np.arange(len(history)),
        members=forecast.members,
        values=in_order(history.panel, quantiles),
        means=in_order(history.panel, mean),
    )
