"""Seasonal waves and covariates as plain arrays, over the history and the horizon."""

import numpy as np

from truecast.models.per_series import Series


def waves(periods: np.ndarray, cycle: float, harmonics: int) -> np.ndarray:
    """Cosines and sines of a cycle. They go by the calendar, so all series share their phase."""
    orders = np.arange(1, min(harmonics, cycle // 2) + 1)
    angles = 2 * np.pi * (periods[:, None] % cycle) * orders / cycle
    return np.hstack([np.cos(angles), np.sin(angles)[:, 2 * orders < cycle]])


def seasonal_waves(series: Series, harmonics: int) -> np.ndarray:
    """The waves of each cycle that the history has been through twice."""
    cycles = [cycle for cycle in series.calendar.cycles if 2 * cycle <= len(series.y)]
    columns = [waves(series.periods, cycle, harmonics) for cycle in cycles]
    return np.hstack([np.empty((len(series.periods), 0)), *columns])


def standardised(x: np.ndarray, seen: int) -> np.ndarray:
    """By its first `seen` values. One that never varied there has no known effect, and is zero."""
    past = x[:seen]
    return (x - past.mean()) / past.std() if np.ptp(past) else np.zeros(len(x))


def known_columns(series: Series) -> np.ndarray:
    columns = [standardised(x, len(series.y)) for x in series.known.values()]
    return np.reshape(columns, (len(columns), len(series.y) + series.horizon)).T
