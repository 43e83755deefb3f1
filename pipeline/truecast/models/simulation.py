"""Simulated futures, as paths by step and draw.

The same draws serve every series, so that its forecast does not depend on its neighbours.
"""

from collections.abc import Callable
from threading import Lock

import numpy as np

from truecast.tables import LEVELS

PATHS = 1001  # odd, so that one of them is the median
# Held around any library that keeps its random state in globals, which threads would share.
GLOBAL_RANDOMNESS = Lock()


def generator() -> np.random.Generator:
    return np.random.default_rng(0)


def uniforms(horizon: int) -> np.ndarray:
    """Stratified and antithetic, so that chance moves neither a linear model's median nor its
    first step's spread. Path `i` mirrors path `i + PATHS // 2`."""
    random, lower = generator(), (np.arange(PATHS // 2) + 0.5) / PATHS
    half = random.permuted(np.tile(lower, (horizon, 1)), axis=1)
    half = np.where(random.random(half.shape) < 0.5, half, 1 - half)
    return np.hstack([half, 1 - half, np.full((horizon, 1), 0.5)])


def simulate(
    past: np.ndarray, lags: int, horizon: int, advance: Callable[[int, np.ndarray], np.ndarray]
) -> np.ndarray:
    """`advance(step, recent)` gives each path's next value from its lags, by path, latest first."""
    paths = np.empty((lags + horizon, PATHS, *past.shape[1:]))
    paths[:lags] = past[len(past) - lags :, None]
    for step in range(horizon):
        paths[lags + step] = advance(step, paths[step : lags + step][::-1].swapaxes(0, 1))
    return paths[lags:]


def quantiles_of(paths: np.ndarray) -> np.ndarray:
    """By step and level. Each is a drawn value, so counts stay whole."""
    return np.sort(paths, axis=1)[:, (LEVELS * paths.shape[1]).astype(int)].astype(float)
