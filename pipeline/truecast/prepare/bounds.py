"""What no forecast may pass: the bounds that the user gives, or else those that a series shows."""

from typing import NamedTuple

import numpy as np

from truecast.core.kernels import kernel
from truecast.core.panel import Ragged

WHOLES = np.array([1.0, 100.0])  # of a share, and of a percentage
EVIDENCE = 5.0  # the log likelihood ratio that a cap needs
# By the rule of succession, a first fall is then rarer than the lowest quantile.
COUNTER_LENGTH = 40


class Bounds(NamedTuple):
    floor: float | None
    cap: float | None

    def floors(self, y: Ragged) -> np.ndarray:
        """Zero for a series that never went below it."""
        if self.floor is not None:
            return np.full(len(y), self.floor)
        return np.where(y.reduce(np.fmin) >= 0, 0.0, -np.inf)

    def caps(self, y: Ragged) -> np.ndarray:
        """1 or 100 for a series that behaves as a share of that."""
        return _caps(y.values, y.offsets) if self.cap is None else np.full(len(y), self.cap)

    def hold(self, values: np.ndarray, y: Ragged) -> None:
        """In place, for forecasts of `y` by series, step and quantile."""
        if (is_counter := np.isfinite(readings := _last_readings(y.values, y.offsets))).any():
            rising = np.maximum.accumulate(values[is_counter], axis=1)
            values[is_counter] = np.maximum(rising, readings[is_counter, None, None])
        values.clip(self.floors(y)[:, None, None], self.caps(y)[:, None, None], out=values)


@kernel
def _caps(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A share nears its whole without passing it, and moves less the nearer it is."""
    caps = np.full(len(offsets) - 1, np.inf)
    for row in range(len(caps)):
        y = values[offsets[row] : offsets[row + 1]]
        highest = np.nanmax(y)
        for whole in WHOLES:
            if 0.8 * whole <= highest <= whole and np.nanmin(y) >= 0:
                shares = y[~np.isnan(y)] / whole
                if _is_share(shares):
                    caps[row] = whole
    return caps


@kernel
def _is_share(shares: np.ndarray) -> bool:
    """By the Laplace likelihood of its changes in log odds, beside that in logs or as it is.

    Or by how often it stands at just its whole.
    """
    plain, logs, odds, log_slope, odds_slope = 0.0, 0.0, 0.0, 0.0, 0.0
    count = len(shares) - 1
    for t in range(count):
        middle = min(max((shares[t] + shares[t + 1]) / 2, 0.005), 0.995)
        change = abs(shares[t + 1] - shares[t])
        plain += change
        logs += change / middle
        odds += change / (middle * (1 - middle))
        log_slope += np.log(middle)
        odds_slope += np.log(middle * (1 - middle))
    best_other = min(count * np.log(plain), count * np.log(logs) + log_slope)
    is_often_whole = (shares == 1).sum() >= 3 and ((shares > 0.8) & (shares < 1)).any()
    return bool(best_other - count * np.log(odds) - odds_slope > EVIDENCE or is_often_whole)


@kernel
def _last_readings(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The last value of each counter, which is a long series that rose often and never fell."""
    readings = np.full(len(offsets) - 1, -np.inf)
    for row in range(len(readings)):
        last, count, rises = values[offsets[row]], 0, 0
        for value in values[offsets[row] : offsets[row + 1]]:
            if value < last:
                count = 0
                break
            if value >= last:
                count += 1
                rises += value > last
                last = value
        if count >= COUNTER_LENGTH and rises >= COUNTER_LENGTH / 4:
            readings[row] = last
    return readings
