"""What no forecast may pass: the bounds that the user gives, or else those that a series shows."""

from typing import NamedTuple

import numpy as np

from truecast.core.kernels import extremes, kernel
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
        if self.cap is not None:
            return np.full(len(y), self.cap)
        caps, highest = np.full(len(y), np.inf), y.reduce(np.fmax)
        for whole in WHOLES:  # a share nears its whole without passing it
            if len(rows := np.flatnonzero((0.8 * whole <= highest) & (highest <= whole))):
                caps[rows[_are_shares(y.values, y.offsets, rows, whole)]] = whole
        return caps

    def hold(self, values: np.ndarray, y: Ragged) -> None:
        """In place, for forecasts of `y` by series, step and quantile."""
        if (is_counter := np.isfinite(readings := _last_readings(y.values, y.offsets))).any():
            rising = np.maximum.accumulate(values[is_counter], axis=1)
            values[is_counter] = np.maximum(rising, readings[is_counter, None, None])
        values.clip(self.floors(y)[:, None, None], self.caps(y)[:, None, None], out=values)


@kernel
def _are_shares(
    values: np.ndarray, offsets: np.ndarray, rows: np.ndarray, whole: float
) -> np.ndarray:
    """A share is never negative, and moves less the nearer it is to its whole."""
    verdicts = np.zeros(len(rows), np.bool_)
    for k, row in enumerate(rows):
        y = values[offsets[row] : offsets[row + 1]]
        shares, count = np.empty(len(y)), 0
        for value in y:
            shares[count] = value / whole
            count += not np.isnan(value)
        verdicts[k] = extremes(y)[0] >= 0 and _is_share(shares[:count])
    return verdicts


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
    wholes, nearly = 0, 0
    for share in shares:
        wholes, nearly = wholes + (share == 1), nearly + (0.8 < share < 1)
    is_often_whole = wholes >= 3 and nearly > 0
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
