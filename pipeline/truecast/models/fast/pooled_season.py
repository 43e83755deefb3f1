"""The season that the panel shares, lent to each series however young it is."""

from dataclasses import dataclass, field

import numpy as np

from truecast.models.base import Model
from truecast.models.fast.cycles import cycle_profiles, without_profiles
from truecast.models.fast.multi_seasonal import shown_cycles, smooth_adjusted
from truecast.models.forecast import Forecast
from truecast.prepare.history import History


@dataclass(frozen=True)
class PooledSeason(Model):
    # By cycle, the typical seasonal index as a share of the level, starting at period 0.
    shared: dict[float, np.ndarray] = field(default_factory=dict)

    def learn(self, sample: History) -> Model:
        shared, y, levels = {}, sample.working, _levels(sample)
        for cycle in shown_cycles(sample):
            profiles, _ = cycle_profiles(y, cycle)
            usable = profiles.any(axis=1) & (levels > 0)
            if usable.any():
                shares = profiles[usable] / levels[usable, None]
                aligned = _rotated(shares, -sample.panel.ends[usable] - 1, cycle)
                shared[cycle] = np.median(aligned, axis=0)
                y, _ = without_profiles(y, profiles, cycle, sample.horizon)
        return PooledSeason(shared)

    def predict(self, history: History) -> Forecast:
        y, ahead = history.working, np.zeros(history.shape)
        for cycle, indices in self.shared.items():
            profiles = _rotated(_levels(history)[:, None] * indices, history.panel.ends + 1, cycle)
            y, future = without_profiles(y, profiles, cycle, history.horizon)
            ahead += future
        return smooth_adjusted(history, y, ahead)


def _levels(history: History) -> np.ndarray:
    """What a share of the level comes to on each series' working scale."""
    recent = np.nanmean(history.cleaned.tail(2 * history.season), axis=1)
    is_constant = (history.lowest == history.y.reduce(np.maximum)) & (history.y.lengths > 3)
    return np.where(history.is_log, 1.0, recent * (history.lowest >= 0) * ~is_constant)


def _rotated(profiles: np.ndarray, periods: np.ndarray, cycle: float) -> np.ndarray:
    """Each profile, restarted so many periods later."""
    width = profiles.shape[1]
    shifts = np.rint(periods % cycle / cycle * width).astype(int)
    return np.take_along_axis(profiles, (shifts[:, None] + np.arange(width)) % width, axis=1)
