"""Residuals for a model that keeps none, from forecasting its latest points again one by one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from truecast.core.panel import Ragged
from truecast.models.forecast import Forecast
from truecast.prepare.history import History

MOST_POINTS, SHORTEST = 36, 3


def one_step_errors(predict: Callable[[History], Forecast], history: History) -> Ragged:
    y = history.y
    errors = np.full(len(y.values), np.nan)
    for back in range(1, min(MOST_POINTS, y.lengths.max() - SHORTEST) + 1):
        rows = np.flatnonzero(y.lengths - back >= SHORTEST)
        places = y.offsets[rows + 1] - back
        errors[places] = y.values[places] - predict(_earlier(history.take(rows), back)).median[:, 0]
    return y.with_values(errors)


def _earlier(history: History, back: int) -> History:
    filled = replace(history.panel, y=history.y)
    panel = filled.between(np.arange(len(filled)), filled.starts, filled.ends - back)
    known = {name: x.padded(panel.y.lengths + history.horizon) for name, x in panel.known.items()}
    return replace(history, panel=replace(panel, known=known), y=panel.y, ages=history.ages - back)
