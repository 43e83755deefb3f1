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
_POINTS = np.outer(1.1673039783 ** -np.arange(1, 5), np.arange(MOST_ROUNDS * LANES)) % 1
_ALPHA, _BETA, _GAMMA, _PHI, _LEVEL, _SLOPE, _LOSS, _SEASONS = range(8)


@kernel
def search(
    y: np.ndarray, weights: np.ndarray, start: np.ndarray, form: tuple[int, int], season: int
) -> tuple[np.ndarray, float]:
    """The alpha, beta, gamma and phi with the least weighted squared error, and that error.

    `y` and `weights` are float32 of about unit size. `start` is the level, slope and seasons.
    """
    lanes = np.empty((_SEASONS + len(start) - 2) * LANES, np.float32)
    points, best, parameters = np.empty((4, LANES)), np.full(4, 0.5), np.empty(4)
    lowest, width = np.inf, 1.0
    for stage in range(1 + (form[0] != NONE) + (form[1] != NONE)):  # more to find, more rounds
        for k in range(4):
            for j in range(LANES):
                point = best[k] + width * (_POINTS[k, stage * LANES + j] - 0.5)
                points[k, j] = min(max(point, 0.0), 1.0)
        _set_lanes(lanes, points, start, form, season)
        _filter_lanes(lanes, y, weights, form[1])
        for j in range(LANES):
            if lanes[_LOSS * LANES + j] < lowest or stage + j == 0:
                lowest = lanes[_LOSS * LANES + j] if lanes[_LOSS * LANES + j] >= 0 else np.inf
                for k in range(4):
                    best[k], parameters[k] = points[k, j], lanes[k * LANES + j]
        width *= NARROWING
    return parameters, lowest


@kernel
def _set_lanes(
    lanes: np.ndarray, points: np.ndarray, start: np.ndarray, form: tuple[int, int], season: int
) -> None:
    trend, seasonality = form
    top_beta = min(0.5, 1.2 / season) * (trend != NONE)  # the finer the data, the slower a slope
    for j in range(LANES):
        alpha = 0.04 + 0.96 * points[0, j] * (0.4 + 0.6 * points[0, j])
        lanes[_ALPHA * LANES + j] = alpha
        lanes[_BETA * LANES + j] = top_beta * alpha * points[1, j] ** 3
        gamma = (1 - alpha) * (0.08 + 0.6 * points[2, j] ** 2)
        lanes[_GAMMA * LANES + j] = gamma * (seasonality != NONE)
        lanes[_PHI * LANES + j] = 0.8 + 0.18 * points[3, j] if trend == DAMPED else 1.0
        lanes[_LEVEL * LANES + j], lanes[_SLOPE * LANES + j] = start[0], start[1]
        lanes[_LOSS * LANES + j] = 0
    for phase in range(len(start) - 2):
        lanes[(_SEASONS + phase) * LANES : (_SEASONS + phase + 1) * LANES] = start[2 + phase]


@kernel
def _filter_lanes(lanes: np.ndarray, y: np.ndarray, weights: np.ndarray, seasonality: int) -> None:
    seasons = lanes[_SEASONS * LANES :].reshape(-1, LANES)
    phase = 0
    for t in range(len(y)):
        value, weight, indices = y[t], weights[t], seasons[phase]
        for j in range(LANES):
            slope = lanes[_PHI * LANES + j] * lanes[_SLOPE * LANES + j]
            level = lanes[_LEVEL * LANES + j] + slope
            error, in_level, in_season = _errors(value, level, indices[j], seasonality)
            lanes[_LEVEL * LANES + j] = level + lanes[_ALPHA * LANES + j] * in_level
            lanes[_SLOPE * LANES + j] = slope + lanes[_BETA * LANES + j] * in_level
            indices[j] += lanes[_GAMMA * LANES + j] * in_season
            lanes[_LOSS * LANES + j] += weight * error * error
        phase = phase + 1 if phase + 1 < len(seasons) else 0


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
    y: np.ndarray, start: np.ndarray, parameters: np.ndarray, seasonality: int, horizon: int
) -> tuple[np.ndarray, np.ndarray]:
    """One-step predictions over the history and then the forecast, and the impulse response."""
    alpha, beta, gamma, phi = parameters[0], parameters[1], parameters[2], parameters[3]
    level, slope, seasons = start[0], start[1], start[2:].copy()
    path, phase = np.empty(len(y) + horizon), 0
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
    impulse, reach = np.ones(horizon), 0.0
    for lag in range(1, horizon):
        reach = phi * (1 + reach)
        impulse[lag] = alpha + beta * reach + gamma * (lag % len(seasons) == 0)
    return path, impulse
