"""The last step of every forecast before it is stored."""

import numpy as np

from truecast.core.kernels import kernel
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.models.registry import entry
from truecast.prepare.history import History
from truecast.prepare.pairs import in_order
from truecast.tables import MEDIAN


def postprocess(forecast: Forecast, history: History, model: str, method: str = "") -> Forecast:
    """With events and closures, in order, within bounds, and whole where the series is."""
    both = history.effect.apply(np.dstack([forecast.quantiles, forecast.mean]))
    _order_and_round(both, history.is_count)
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


@kernel
def _order_and_round(both: np.ndarray, is_count: np.ndarray) -> None:
    """The quantiles, and not the mean that follows them."""
    for row in range(len(both)):
        for step in range(both.shape[1]):
            values = both[row, step]
            for k in range(1, MEDIAN + 1):
                values[MEDIAN - k] = np.minimum(values[MEDIAN - k], values[MEDIAN - k + 1])
                values[MEDIAN + k] = np.maximum(values[MEDIAN + k], values[MEDIAN + k - 1])
            for k in range(len(values) - 1 if is_count[row] else 0):
                values[k] = np.rint(values[k])
