"""A forecast's trend and seasons, by the patterns of its history."""

import numpy as np

from truecast.core.kernels import kernel, minus
from truecast.core.panel import Ragged
from truecast.prepare.history import History
from truecast.prepare.seasonality import repeated, seasonal_pattern
from truecast.prepare.transform import to_working


def seasons(history: History, means: Ragged, cycles: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The patterns in these cycles, as a gain and a lift for each of the means."""
    past = (history.longer or history).y
    is_log = history.is_log & (past.reduce(np.minimum) > 0)
    working = to_working(past.values, past.spread(is_log))
    indices = _patterns(working, past.offsets, means.offsets, np.array(cycles), is_log)
    return np.exp(indices * means.spread(is_log)), indices * ~means.spread(is_log)


def trend_line(history: History, means: Ragged, cycles: list[int]) -> np.ndarray:
    """The straight line through each series' open periods, once the seasons are out of them."""
    gains, lifts = seasons(history, means, cycles)
    adjusted, is_open = (means.values - lifts) / gains, means.with_values(means.values != 0)

    def average(x: np.ndarray) -> np.ndarray:
        totals = means.with_values(x * is_open.values).reduce(np.add)
        return means.spread(totals / np.maximum(is_open.reduce(np.add), 1))

    places = np.arange(len(adjusted))
    apart = places - average(places)
    slopes = average(apart * adjusted) / np.maximum(average(apart**2), 0.1)
    line = average(adjusted) + slopes * apart
    return np.where(means.spread(means.reduce(np.minimum)) >= 0, line.clip(0), line)


@kernel
def _patterns(
    values: np.ndarray,
    offsets: np.ndarray,
    ahead: np.ndarray,
    cycles: np.ndarray,
    is_log: np.ndarray,
) -> np.ndarray:
    """Each series' seasonal indices at its steps. Those in logs are of factors that average 1."""
    found = np.zeros(ahead[-1])
    for row in range(len(is_log)):
        y = values[offsets[row] : offsets[row + 1]].copy()
        for cycle in cycles:
            indices = seasonal_pattern(y, cycle, y)[0]
            excess = np.log(np.exp(indices).mean()) if is_log[row] else 0.0
            path = repeated(indices, len(y) + ahead[row + 1] - ahead[row])
            y = minus(y, path)
            for t in range(ahead[row + 1] - ahead[row]):
                found[ahead[row] + t] += path[len(y) + t] - excess
    return found
