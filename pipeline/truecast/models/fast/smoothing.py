"""The exponential-smoothing filter, and the search for its parameters.

The search runs many candidates side by side in the innermost loop, which the compiler turns into
SIMD lanes, and narrows around the best one in each round.
"""

import numpy as np

from truecast.core.kernels import kernel

NONE, ADDITIVE, DAMPED, MULTIPLICATIVE = 0, 1, 2, 2  # kinds of trend, and kinds of season
LANES = 64
MOST_ROUNDS = 3
NARROWING = 0.35
# Evenly spread points of the unit cube for each round: Roberts' additive recurrence.
_POINTS = np.outer(1.1673039783 ** -np.arange(1, 5), np.arange(MOST_ROUNDS * LANES)) % 1 - 0.5
_POINTS = _POINTS.astype(np.float32)
# Where each quantity's lanes begin, in one array.
_ALPHA, _BETA, _GAMMA, _PHI, _LEVEL, _SLOPE, _LOSS, _SEASONS = range(0, 8 * LANES, LANES)
_CACHE_LINE = 64  # bytes


@kernel
def search(
    y: np.ndarray, weights: np.ndarray, start: np.ndarray, trend: int, seasonality: int, season: int
) -> tuple[np.ndarray, float]:
    """The alpha, beta, gamma and phi with the least weighted squared error, and that error.

    `y` and `weights` are float32 of about unit size. `start` is the level, slope and seasons.
    """
    lanes = np.empty(_SEASONS + (len(start) - 1) * LANES, np.float32)
    lanes = lanes[-lanes.ctypes.data % _CACHE_LINE // 4 :]  # a vector across two lines is slow
    best, parameters = np.full(4, 0.5, np.float32), np.empty(4)
    lowest, width = np.inf, np.float32(1)
    for stage in range(1 + (trend != NONE) + (seasonality != NONE)):  # more to find, more rounds
        for k in range(4):
            for j in range(LANES):
                lanes[k * LANES + j] = _point(best[k], width, _POINTS[k, stage * LANES + j])
        _set_lanes(lanes, start, trend, seasonality, season)
        _filter_lanes(lanes, y, weights, len(start) - 2, seasonality)
        winner = -1 if stage else 0
        for j in range(LANES):
            if lanes[_LOSS + j] < lowest:
                winner, lowest = j, lanes[_LOSS + j]
        for k in range(4 if winner >= 0 else 0):
            best[k] = _point(best[k], width, _POINTS[k, stage * LANES + winner])
            parameters[k] = lanes[k * LANES + winner]
        width *= np.float32(NARROWING)
    return parameters, lowest


@kernel
def _point(centre: np.float32, width: np.float32, offset: np.float32) -> np.float32:
    point = centre + width * offset
    return np.float32(0) if point < 0 else np.float32(1) if point > 1 else point


@kernel
def _set_lanes(
    lanes: np.ndarray, start: np.ndarray, trend: int, seasonality: int, season: int
) -> None:
    """Turns points of the unit cube into parameters, and starts each lane's states."""
    top_beta = min(0.5, 1.2 / season) * (trend != NONE)  # the finer the data, the slower a slope
    level, slope = start[0], start[1]
    for j in range(LANES):
        a, b, g = lanes[_ALPHA + j], lanes[_BETA + j], lanes[_GAMMA + j]
        lanes[_ALPHA + j] = alpha = 0.04 + 0.96 * a * (0.4 + 0.6 * a)
        # Never 0, or a damped slope would fade into denormal numbers, which are slow.
        lanes[_BETA + j] = top_beta * alpha * (b * b * b + 1e-9)
        lanes[_GAMMA + j] = (1 - alpha) * (0.08 + 0.6 * g * g) * (seasonality != NONE)
        lanes[_PHI + j] = 0.8 + 0.18 * lanes[_PHI + j] if trend == DAMPED else 1.0
        lanes[_LEVEL + j], lanes[_SLOPE + j], lanes[_LOSS + j] = level, slope, 0
    for phase in range(len(start) - 2):
        lanes[_SEASONS + phase * LANES :][:LANES].fill(start[2 + phase])


@kernel
def _filter_lanes(
    lanes: np.ndarray, y: np.ndarray, weights: np.ndarray, phases: int, seasonality: int
) -> None:
    phase = 0
    for t in range(len(y)):
        # Unsigned, or Numba would allow for a negative index, and use no vectors.
        value, weight, indices = y[t], weights[t], _SEASONS + np.uint32(phase) * LANES
        for j in range(min(len(lanes), LANES)):  # a constant would be unrolled, which is slower
            slope = lanes[_PHI + j] * lanes[_SLOPE + j]
            level = lanes[_LEVEL + j] + slope
            error, in_level, in_season = _errors(value, level, lanes[indices + j], seasonality)
            lanes[_LEVEL + j] = level + lanes[_ALPHA + j] * in_level
            lanes[_SLOPE + j] = slope + lanes[_BETA + j] * in_level
            lanes[indices + j] += lanes[_GAMMA + j] * in_season
            lanes[_LOSS + j] += weight * error * error
        phase = phase + 1 if phase + 1 < phases else 0


@kernel
def _errors(value: float, level: float, index: float, seasonality: int) -> tuple[float, ...]:
    """The one-step error: as it is, in the level's terms and in the season's."""
    if seasonality == MULTIPLICATIVE:
        error = value - level * index
        return error, error / index, error / level
    error = value - level - index
    return error, error, error


@kernel
def run(
    y: np.ndarray,
    start: np.ndarray,
    parameters: np.ndarray,
    seasonality: int,
    path: np.ndarray,
    impulse: np.ndarray,
) -> None:
    """Fills in the one-step predictions and then the forecast, and the impulse response."""
    alpha, beta, gamma, phi = parameters[0], parameters[1], parameters[2], parameters[3]
    level, slope, seasons, phase = start[0], start[1], start[2:].copy(), 0
    for t in range(len(path)):
        slope *= phi
        level += slope
        index = seasons[phase]
        path[t] = level * index if seasonality == MULTIPLICATIVE else level + index
        if t < len(y):
            _, in_level, in_season = _errors(y[t], level, index, seasonality)
            level, slope = level + alpha * in_level, slope + beta * in_level
            seasons[phase] += gamma * in_season
        phase = phase + 1 if phase + 1 < len(seasons) else 0
    impulse[0], reach = 1, 0.0
    for lag in range(1, len(impulse)):
        reach = phi * (1 + reach)
        impulse[lag] = alpha + beta * reach + gamma * (lag % len(seasons) == 0)
