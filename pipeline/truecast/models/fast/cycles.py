"""The shape of a cycle in each series, weighted toward its latest turns."""

import numpy as np

from truecast.core.kernels import kernel
from truecast.core.panel import Ragged
from truecast.prepare.seasonality import centred_average

# The weight that a turn of the cycle keeps against the one after it. The first is the default.
FADINGS = np.array([0.8, 0.95, 0.5, 0.15])
TURNS_TO_CHOOSE = 6
FEWEST_TURNS = 1.5


def cycle_profiles(y: Ragged, cycle: float) -> tuple[np.ndarray, ...]:
    """Each series' mean detrended turn, starting after its last value, and that mean's variance."""
    return _profiles(y.values, y.offsets, cycle)


def without_profiles(
    y: Ragged, profiles: np.ndarray, cycle: float, horizon: int
) -> tuple[Ragged, np.ndarray]:
    """The series less their profiles, and the profiles over the horizon."""
    slots = _slots(np.arange(-y.lengths.max(), horizon), cycle)
    values = _subtract(y.values, y.offsets, profiles, slots[:-horizon])
    return y.with_values(values), profiles[:, slots[-horizon:]]


def denoise(profiles: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """A Wiener filter: keep each harmonic as far as it and its neighbours stand above noise."""
    harmonics = np.fft.rfft(profiles)
    power = np.abs(harmonics[:, 1:]) ** 2 / profiles.shape[1]
    around = np.pad(power, ((0, 0), (1, 1)), mode="edge")
    power = (around[:, :-2] + 2 * power + around[:, 2:]) / 4
    harmonics[:, 0] = 0
    harmonics[:, 1:] *= np.maximum(1 - variances[:, None] / np.maximum(power, 1e-300), 0)
    return np.fft.irfft(harmonics, profiles.shape[1])


@kernel
def _slots(positions: np.ndarray, cycle: float) -> np.ndarray:
    """Where in a turn each position falls. A cycle may be fractional, as a year in weeks is."""
    return np.rint(positions % cycle / cycle * round(cycle)).astype(np.int64) % round(cycle)


@kernel
def _profiles(values: np.ndarray, offsets: np.ndarray, cycle: float) -> tuple[np.ndarray, ...]:
    width, longest = round(cycle), np.diff(offsets).max()
    profiles, variances = np.zeros((len(offsets) - 1, width)), np.zeros(len(offsets) - 1)
    all_slots = _slots(np.arange(-longest, 0), cycle)
    all_weights = FADINGS.reshape(-1, 1) ** np.floor(np.arange(longest - 1, -1, -1) / cycle)
    for row in range(len(profiles)):
        y = values[offsets[row] : offsets[row + 1]]
        if len(y) < max(FEWEST_TURNS * cycle, cycle + 4):
            continue
        slots, swings = all_slots[-len(y) :], y - centred_average(y, width)
        fading = _best_fading(swings, slots, width) if len(y) >= TURNS_TO_CHOOSE * cycle else 0
        weights, totals, squares = all_weights[fading, -len(y) :], np.zeros(width), np.zeros(width)
        for t in range(len(y)):
            profiles[row, slots[t]] += weights[t] * swings[t]
            totals[slots[t]] += weights[t]
            squares[slots[t]] += weights[t] ** 2
        profiles[row] /= totals
        scatter = 0.0
        for t in range(len(y)):
            scatter += weights[t] * (swings[t] - profiles[row, slots[t]]) ** 2
        variances[row] = scatter / (totals - squares / totals).sum() * (squares / totals**2).mean()
    return profiles, variances


@kernel
def _best_fading(swings: np.ndarray, slots: np.ndarray, width: int) -> int:
    """The one under which earlier turns best foretold the next."""
    losses = np.zeros(len(FADINGS))
    sums, totals = np.zeros((width, len(FADINGS))), np.full((width, len(FADINGS)), 1e-9)
    for t, slot in enumerate(slots):
        for k, fading in enumerate(FADINGS):
            losses[k] += t * abs(swings[t] - sums[slot, k] / totals[slot, k])
            sums[slot, k] = fading * sums[slot, k] + swings[t]
            totals[slot, k] = fading * totals[slot, k] + 1
    return int(losses.argmin())


@kernel
def _subtract(
    values: np.ndarray, offsets: np.ndarray, profiles: np.ndarray, slots: np.ndarray
) -> np.ndarray:
    rest = values.copy()
    for row in range(len(profiles)):
        for t in range(offsets[row], offsets[row + 1]):
            rest[t] -= profiles[row, slots[t - offsets[row + 1]]]
    return rest
