"""Several cycles at once: a profile for each, and exponential smoothing of what is left."""

from dataclasses import replace

import numpy as np

from truecast.core.kernels import dot, kernel, minus
from truecast.core.panel import Ragged
from truecast.models.base import Model
from truecast.models.fast.cycles import FEWEST_CYCLES, cycle_profiles, denoise, without_profiles
from truecast.models.fast.ets import Ets
from truecast.models.forecast import Forecast, LinearForecast
from truecast.prepare.history import History
from truecast.prepare.transform import from_working

PRIOR_SPANS = 6  # the belief that a move lasts counts for this many spans of evidence


class MultiSeasonal(Model):
    def predict(self, history: History) -> Forecast:
        y, ahead = history.working, np.zeros(history.shape)
        for cycle in shown_cycles(history):
            profiles = denoise(*cycle_profiles(y, cycle))
            y, future = without_profiles(y, profiles, cycle, history.horizon)
            ahead += future
        return smooth_adjusted(history, y, ahead)


def shown_cycles(history: History) -> list[float]:
    """Those that some series is long enough to show."""
    longest = history.y.lengths.max()
    return [cycle for cycle in history.panel.calendar.cycles if longest >= FEWEST_CYCLES * cycle]


def smooth_adjusted(history: History, adjusted: Ragged, ahead: np.ndarray) -> LinearForecast:
    """Forecast what is left of the working series, and add the seasons that lie `ahead`."""
    plain = np.zeros(len(history), bool)
    rest = Ets(["NN", "DN"]).smooth(adjusted, history.season, history.horizon, plain)
    span = max(history.season, 3)
    recent = np.nanmean(adjusted.tail(span), axis=1, keepdims=True)
    expected = adjusted.values - rest.residuals.values
    lasting = _persistence(adjusted.values, expected, adjusted.offsets, span, history.horizon)
    return replace(
        rest,
        centre=recent + lasting * (rest.centre - recent) + ahead,
        impulse=rest.impulse * lasting,
        is_log=history.is_log,
        alternatives=[from_working(recent + ahead, history.is_log[:, None])],
    )


@kernel
def _persistence(
    values: np.ndarray, expected: np.ndarray, offsets: np.ndarray, span: int, horizon: int
) -> np.ndarray:
    """By step, how much has been left of past moves away from the mean of the last `span`."""
    shares = np.full((len(offsets) - 1, horizon), 1.0)
    for row in range(len(shares)):
        part = slice(offsets[row], offsets[row + 1])
        y, smoothed = values[part], expected[part]
        if len(y) < 4 * span:
            continue
        means, total = np.empty(len(y) - span - 1), 0.0
        for t in range(1, len(y) - 1):
            total += y[t] - (y[t - span] if t > span else y[-1])
            if t >= span:
                means[t - span] = total / span + y[-1]
        moves = minus(smoothed[span + 1 :], means)
        size = dot(moves, moves)
        prior = PRIOR_SPANS * span * size / len(moves)
        for step in range(1, horizon if size > 0 else 0):
            count, kept = max(len(moves) - step, 0), 0.0
            for t in range(count):
                kept += moves[t] * (y[span + 1 + step + t] - means[t] - moves[t])
            shares[row, step] = min(max(1 + kept / (size + prior), 0.0), 1.0)
    return shares
