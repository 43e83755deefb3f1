"""The cycles of a series: those of its calendar, and others that its periodogram shows."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.ndimage import maximum_filter1d, median_filter
from scipy.signal import detrend, periodogram

from truecast.models.per_series import Series

Periods = list[Annotated[float, Field(ge=2)]] | None

FALSE_ALARMS = 0.001
FEWEST_CYCLES, SHORTEST_PERIOD, SHORTEST_SERIES, MOST_FOUND = 4, 3, 32, 2
PADDING = 16  # frequencies between two independent ones, to place a peak precisely
NEIGHBOURS = 61  # independent frequencies whose median is the noise level
OVERTONES = np.arange(1, 25)


def periods_of(series: Series, given: Periods = None) -> list[float]:
    """Shortest first, and only those that the history is long enough to show."""
    n, cycles = len(series.y), series.calendar.cycles
    if given is not None:
        return sorted(period for period in set(given) if n >= 2 * period)
    repeated = tuple(cycle for cycle in cycles if n >= 2 * cycle)
    # Just two repeats of a long cycle, such as a year of days, may be two accidents.
    shown = [cycle for cycle in repeated if cycle == cycles[0] or n >= 2.5 * cycle]
    return sorted([*shown, *hidden_periods(series.y, repeated)])


def hidden_periods(y: np.ndarray, known: tuple[float, ...] = ()) -> list[float]:
    """Peaks that stand clear of the noise and are no overtone of a longer cycle."""
    n, found = len(y), list[float]()
    if n < SHORTEST_SERIES:
        return found
    frequencies, power = periodogram(_whitened(y), window=("tukey", 0.5), nfft=PADDING * n)
    noise = median_filter(power[::PADDING], NEIGHBOURS, mode="mirror") / np.log(2)
    heights = power / np.interp(frequencies, frequencies[::PADDING], noise + 1e-3 * power.mean())
    in_range = (frequencies >= FEWEST_CYCLES / n) & (frequencies <= 1 / SHORTEST_PERIOD)
    is_peak = power == _highest_nearby(power)
    for frequency in frequencies[in_range & is_peak & (heights > np.log(n / FALSE_ALARMS))]:
        overtones = np.outer(1 / np.array([*known, *found]), OVERTONES)
        if not (np.abs(overtones - frequency) < max(1.5 / n, 0.03 * frequency)).any():
            found.append(1 / frequency)
    return found[:MOST_FOUND]


def _whitened(y: np.ndarray) -> np.ndarray:
    """Without a line and first-order memory, whose power would hide or mimic a cycle."""
    z = detrend(y)
    return z[1:] - z[:-1] * (z[1:] @ z[:-1]) / (z @ z or 1)


def _highest_nearby(power: np.ndarray) -> np.ndarray:
    return maximum_filter1d(power, 8 * PADDING + 1)  # wide enough to cover a peak's side lobes
