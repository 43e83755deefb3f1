"""Forecasts that come from simulated futures."""

from threading import Lock

import numpy as np

from truecast.tables import LEVELS

PATHS = 2000
# Held around any library that keeps its random state in globals, which threads would share.
GLOBAL_RANDOMNESS = Lock()


def generator() -> np.random.Generator:
    """The same draws serve every series, so that its forecast does not depend on its neighbours."""
    return np.random.default_rng(0)


def quantiles_of(paths: np.ndarray) -> np.ndarray:
    """By step and level, from paths by step and draw. Each is a drawn value: counts stay whole."""
    return np.sort(paths, axis=1)[:, (LEVELS * paths.shape[1]).astype(int)].astype(float)
