"""The shapes of a regression's trend, and where it bends."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

Trend = Literal["none", "linear", "quadratic", "spline", "piecewise"]

MOST_KNOTS, PLACES_TRIED, SHORTEST_PIECE = 5, 100, 6
LAST_PIECE = 0.15  # the least share of the history behind the slope that is carried forward
DAMPING = 0.1  # the share of its slope that an inexact trend loses each period


def trend_terms(trend: Trend, knots: list[int], length: int, horizon: int) -> pd.DataFrame:
    t = np.arange(length + horizon, dtype=float)
    match trend:
        case "none":
            columns = {}
        case "linear":
            columns = {"trend": t}
        case "quadratic":
            columns = {"trend": t, "trend^2": t**2}
        case "piecewise":
            bends = {f"bend_{k}": np.maximum(t - knot, 0) for k, knot in enumerate(knots, 1)}
            columns = {"trend": t} | bends
        case "spline":
            basis = _natural_splines(t, [0, *knots, length - 1])
            columns = {f"spline_{k}": column for k, column in enumerate(basis.T) if k}
    return pd.DataFrame(columns, index=range(len(t)))


def corrections(trend: np.ndarray, residuals: np.ndarray, season: int) -> np.ndarray:
    """What to add to a fitted trend's future: the latest residuals' mean, and a damping.

    `trend` begins at the last value. Both fade to nothing as the residuals near white noise.
    """
    memory = residuals[1:] @ residuals[:-1] / (residuals @ residuals or 1)
    doubt = np.clip(4 * (memory - 1 / np.sqrt(len(residuals))), 0, 1)
    kept = (1 - doubt * DAMPING) ** np.arange(1, len(trend))
    return doubt * residuals[-max(season // 2, 4) :].mean() + np.cumsum(np.diff(trend) * (kept - 1))


def detect_knots(y: np.ndarray, others: np.ndarray) -> list[int]:
    """Add the bend that helps most, settle the earlier ones again, and stop when BIC rises."""
    n, t = len(y), np.arange(len(y))
    last = n - 1 - max(SHORTEST_PIECE, round(LAST_PIECE * n))
    places = np.arange(SHORTEST_PIECE, last + 1, max(n // PLACES_TRIED, 1))
    basis = np.linalg.qr(np.column_stack([others, t]))[0]
    rest, bends = _net_of(basis, y), _net_of(basis, np.maximum(t[:, None] - places, 0.0))

    def residuals(chosen: list[int], target: np.ndarray = rest) -> np.ndarray:
        return _net_of(np.linalg.qr(bends[:, chosen])[0], target)

    def best_beside(chosen: list[int]) -> int:
        free = residuals(chosen, bends)
        gains = (rest @ free) ** 2 / ((free**2).sum(axis=0) + 1e-9)
        is_clear = (np.abs(places[:, None] - places[chosen]) >= SHORTEST_PIECE).all(axis=1)
        return int(np.argmax(gains * is_clear))

    trials: list[list[int]] = [[]]
    while len(trials) <= min(MOST_KNOTS, len(places) // (2 * SHORTEST_PIECE)):
        chosen = [*trials[-1], best_beside(trials[-1])]
        for _ in range(2 * len(chosen)):
            chosen = [*chosen[1:], best_beside(chosen[1:])]
        trials.append(chosen)
    exact = 1e-20 * (y @ y)
    best = min(trials, key=lambda knots: _bic(residuals(knots), len(knots), exact))
    return sorted(places[best].tolist())


def _bic(residuals: np.ndarray, knots: int, exact: float) -> float:
    """With AR(1) errors allowed for, or every slow swing would pass for a bend."""
    n, squares = len(residuals), residuals @ residuals + exact
    memory = residuals[1:] @ residuals[:-1] / squares
    return n * np.log(squares * (1 - memory**2)) + 3 * knots * np.log(n)


def _net_of(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - basis @ (basis.T @ values)


def _natural_splines(t: np.ndarray, knots: list[int]) -> np.ndarray:
    """One for each knot, where it is 1. Past the last they go straight on."""
    splines = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    inside = np.minimum(t, knots[-1])
    return splines(inside) + np.outer(t - inside, splines(knots[-1], nu=1))
