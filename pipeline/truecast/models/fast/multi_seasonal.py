"""Several cycles at once: a profile for each, and exponential smoothing of what is left."""

from dataclasses import replace

import numpy as np

from truecast.kernels import kernel
from truecast.models.base import Model
from truecast.models.fast.ets import Ets
from truecast.models.forecast import Forecast, LinearForecast
from truecast.panel import Ragged
from truecast.prepare.history import History
from truecast.prepare.seasonality import centred_average
from truecast.prepare.transform import from_working

FADING = 0.8  # the weight that a turn of the cycle keeps against the one after it
FEWEST_TURNS = 1.5


class MultiSeasonal(Model):
    def predict(self, history: History) -> Forecast:
        y, cycles = history.working, history.panel.calendar.cycles
        ahead = np.zeros_like(history.lift)
        for cycle in cycles:
            if y.lengths.max() >= FEWEST_TURNS * cycle:
                profiles = _denoise(*cycle_profiles(y, cycle))
                y, future = without_profiles(y, profiles, cycle, history.horizon)
                ahead += future
        return smooth_adjusted(history, y, ahead)


def smooth_adjusted(history: History, adjusted: Ragged, ahead: np.ndarray) -> LinearForecast:
    """Forecast what is left of the working series, and add the seasons that lie `ahead`."""
    plain = np.zeros(len(history), bool)
    rest = Ets(["NN", "DN"]).smooth(adjusted, 1, history.horizon, plain)
    recent = np.nanmean(adjusted.tail(max(history.season, 3)), axis=1, keepdims=True)
    steady = from_working(recent + ahead, history.is_log[:, None])
    return replace(rest, centre=rest.centre + ahead, is_log=history.is_log, views=[steady])


def cycle_profiles(y: Ragged, cycle: float) -> tuple[np.ndarray, np.ndarray]:
    """Each series' mean detrended turn, starting after its last value, and that mean's variance."""
    return _profiles(y.values, y.offsets, cycle)


def without_profiles(
    y: Ragged, profiles: np.ndarray, cycle: float, horizon: int
) -> tuple[Ragged, np.ndarray]:
    """The series less their profiles, and the profiles over the horizon."""
    slots = _slots(np.arange(-y.lengths.max(), horizon), cycle)
    values = _subtract(y.values, y.offsets, profiles, slots[:-horizon])
    return y.with_values(values), profiles[:, slots[-horizon:]]


def _denoise(profiles: np.ndarray, variances: np.ndarray) -> np.ndarray:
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
    all_weights = FADING ** (np.arange(longest, 0, -1) / cycle)
    for row in range(len(profiles)):
        y = values[offsets[row] : offsets[row + 1]]
        if len(y) < max(FEWEST_TURNS * cycle, cycle + 4):
            continue
        slots, weights = all_slots[-len(y) :], all_weights[-len(y) :]
        swings, totals, squares = y - centred_average(y, width), np.zeros(width), np.zeros(width)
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
def _subtract(
    values: np.ndarray, offsets: np.ndarray, profiles: np.ndarray, slots: np.ndarray
) -> np.ndarray:
    rest = values.copy()
    for row in range(len(profiles)):
        for t in range(offsets[row], offsets[row + 1]):
            rest[t] -= profiles[row, slots[t - offsets[row + 1]]]
    return rest
