"""The shape of a cycle in each series, weighted toward its latest seasons."""

import numpy as np

from truecast.core.kernels import copy_into, kernel, minus
from truecast.core.panel import Ragged
from truecast.prepare.seasonality import centred_average, seasonal_means

# The weight of a seasonal cycle relative to the one after it. The first is the default.
DISCOUNTS = np.array([0.8, 0.95, 0.5, 0.15])
CYCLES_TO_CHOOSE = 6
FEWEST_CYCLES = 1.5


def cycle_profiles(y: Ragged, cycle: float) -> tuple[np.ndarray, ...]:
    """Each series' mean detrended cycle, starting after its last value, and its variance."""
    positions = np.arange(-y.lengths.max(), 0)
    weights = DISCOUNTS[:, None] ** np.floor((-1 - positions) / cycle)
    return _profiles(y.values, y.offsets, cycle, _phases(positions, cycle), weights)


def without_profiles(
    y: Ragged, profiles: np.ndarray, cycle: float, horizon: int
) -> tuple[Ragged, np.ndarray]:
    """The series less their profiles, and the profiles over the horizon."""
    phases = _phases(np.arange(-y.lengths.max(), horizon), cycle)
    values = _subtract(y.values, y.offsets, profiles, phases[:-horizon])
    return y.with_values(values), profiles[:, phases[-horizon:]]


def denoise(profiles: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """A Wiener filter: keep each harmonic as far as it and its neighbours stand above noise."""
    harmonics = np.fft.rfft(profiles)
    power = np.abs(harmonics[:, 1:]) ** 2 / profiles.shape[1]
    around = np.pad(power, ((0, 0), (1, 1)), mode="edge")
    power = (around[:, :-2] + 2 * power + around[:, 2:]) / 4
    harmonics[:, 0] = 0
    harmonics[:, 1:] *= np.maximum(1 - variances[:, None] / np.maximum(power, 1e-300), 0)
    return np.fft.irfft(harmonics, profiles.shape[1])


def _phases(positions: np.ndarray, cycle: float) -> np.ndarray:
    """Where in the cycle each position falls. It may be fractional, as a year in weeks is."""
    return np.rint(positions % cycle / cycle * round(cycle)).astype(np.int64) % round(cycle)


@kernel
def _profiles(
    values: np.ndarray,
    offsets: np.ndarray,
    cycle: float,
    all_phases: np.ndarray,
    all_weights: np.ndarray,
) -> tuple[np.ndarray, ...]:
    width = round(cycle)
    profiles, variances = np.zeros((len(offsets) - 1, width)), np.zeros(len(offsets) - 1)
    for row in range(len(profiles)):
        y = values[offsets[row] : offsets[row + 1]]
        if len(y) < max(FEWEST_CYCLES * cycle, cycle + 4):
            continue
        phases, detrended = all_phases[-len(y) :], minus(y, centred_average(y, width))
        has_enough = len(y) >= CYCLES_TO_CHOOSE * cycle
        discount = _best_discount(detrended, phases, width) if has_enough else 0
        weights = all_weights[discount, -len(y) :]
        means, totals, rest = seasonal_means(detrended, phases, weights, width)
        copy_into(profiles[row], means)
        squares, degrees, spread = np.zeros(width), 0.0, 0.0
        for t in range(len(y)):
            squares[phases[t]] += weights[t] ** 2
        for phase in range(width):
            degrees += totals[phase] - squares[phase] / totals[phase]
            spread += squares[phase] / totals[phase] ** 2
        variances[row] = rest / degrees * spread / width
    return profiles, variances


@kernel
def _best_discount(detrended: np.ndarray, phases: np.ndarray, width: int) -> int:
    """The one under which earlier cycles best predicted the next."""
    losses = np.zeros(len(DISCOUNTS))
    sums, totals = np.zeros((width, len(DISCOUNTS))), np.full((width, len(DISCOUNTS)), 1e-9)
    for t, phase in enumerate(phases):
        for k, discount in enumerate(DISCOUNTS):
            losses[k] += t * abs(detrended[t] - sums[phase, k] / totals[phase, k])
            sums[phase, k] = discount * sums[phase, k] + detrended[t]
            totals[phase, k] = discount * totals[phase, k] + 1
    return int(losses.argmin())


@kernel
def _subtract(
    values: np.ndarray, offsets: np.ndarray, profiles: np.ndarray, phases: np.ndarray
) -> np.ndarray:
    rest = values.copy()
    for row in range(len(profiles)):
        for t in range(offsets[row], offsets[row + 1]):
            rest[t] -= profiles[row, phases[t - offsets[row + 1]]]
    return rest
