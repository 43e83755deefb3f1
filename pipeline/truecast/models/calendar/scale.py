"""The scale that the calendar models work on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from truecast.core.kernels import kernel
from truecast.core.panel import Ragged
from truecast.models.calendar.base import warm_up
from truecast.prepare.history import History

WIDTH = 0.6  # of the scale's straight part around zero, beside the series' mean
MARGIN = 0.02  # in log likelihood a value, which another centre must gain
RARE = 0.1  # where values near zero are rarer than this, a zero is taken for an outage


@dataclass(frozen=True)
class Arcsinh:
    """A scale that is straight near a centre and logarithmic far from it, for each series."""

    centres: np.ndarray
    widths: np.ndarray
    values: Ragged  # NaN where there is nothing to learn from

    @classmethod
    def of(cls, history: History, widening: float = 1.0) -> Self:
        """`widening` stretches the straight part, where that does not lie around zero."""
        y = history.y
        means = y.reduce(np.add) / y.lengths
        deviations = y.with_values(np.abs(y.values - y.spread(means))).reduce(np.add) / y.lengths
        is_signed = history.lowest < 0
        options = [(np.where(is_signed, np.nan, 0), WIDTH * means)]
        # Hourly prices spike both ways. A day's deep dip is mostly a holiday, which logs show best.
        middles = np.where(is_signed | history.panel.calendar.is_finer_than_daily, means, np.nan)
        options += [(middles, deviations), (middles - deviations, deviations)]
        centres, widths = _likeliest(y.values, y.offsets, np.array(options), warm_up(history) // 2)
        widths[centres != 0] *= widening
        widths[widths <= 0] = 1
        lows = y.with_values(y.values < y.spread(means / 4)).reduce(np.add)
        has_outages = ~is_signed & (lows < RARE * y.lengths) & ~history.is_count
        is_outage = (y.values == 0) & y.spread(has_outages)
        values = np.arcsinh((y.values - y.spread(centres)) / y.spread(widths))
        values[history.is_filled.values | is_outage | history.is_shock.values] = np.nan
        return cls(centres, widths, y.with_values(values))

    def restore(self, quantiles: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.centres[rows, None] + self.widths[rows, None] * np.sinh(quantiles)


@kernel
def _likeliest(
    values: np.ndarray, offsets: np.ndarray, options: np.ndarray, lag: int
) -> np.ndarray:
    """The best centre and width, by the Laplace likelihood of the changes over this lag."""
    chosen = np.empty((2, len(offsets) - 1))
    for row in range(len(offsets) - 1):
        y, costs = values[offsets[row] : offsets[row + 1]], np.full(len(options), np.inf)
        for k in range(len(options)):
            centre, width = options[k, 0, row], options[k, 1, row]
            total, slopes, count = 0.0, 0.0, 0
            for t in range(lag, 0 if np.isnan(centre) else len(y), 1 + len(y) // 2000 * 10):
                slope = np.sqrt(width**2 + ((y[t] + y[t - lag]) / 2 - centre) ** 2)
                total += abs(y[t] - y[t - lag]) / slope
                slopes += np.log(slope)
                count += 1
            if count:
                costs[k] = np.log(total) + slopes / count + MARGIN * (k > 0)
        best = costs.argmin()
        chosen[0, row], chosen[1, row] = options[best, 0, row], options[best, 1, row]
    return chosen
