"""Lags of a series as regressors, and the stability of the recurrence that they make."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

DAMPED_RADIUS = 0.99


def lag_matrix(z: np.ndarray, lags: int) -> np.ndarray:
    """Latest first: a row for each value after the first `lags`, and one for the next to come."""
    return sliding_window_view(z, lags)[:, ::-1]


def spectral_radius(coefficients: np.ndarray) -> float:
    """Past 1, the recurrence explodes."""
    return float(np.abs(np.roots([1, *-coefficients])).max(initial=0))


def stabilised(coefficients: np.ndarray) -> np.ndarray:
    """If need be, with every root pulled in by one factor, which keeps the cycles' lengths."""
    radius = spectral_radius(coefficients)
    factor = DAMPED_RADIUS / radius if radius > 1 else 1
    return coefficients * factor ** np.arange(1, len(coefficients) + 1)
