"""Collapses and jumps of level."""

import numpy as np

from truecast.quality.profiling.rows import ENOUGH, Scores, at, preceding, row_medians

ENOUGH_SEASONS = 4
HELD = 4  # periods, before a step counts as more than a spike
GROSS_STEP = np.log(30)  # a lasting step this large matters however long ago it came


def level_shift(y: np.ndarray, season: int, recent: int) -> Scores:
    """The factor of a recent step that has lasted, or 1 where the series took such steps before."""
    level = np.arcsinh(y / _resolution(y)[:, None])  # a logarithm that copes with 0 and below
    before = preceding(level)
    steps = np.nan_to_num(_out_of_season(level - before, season))
    size, columns = np.abs(steps), np.arange(y.shape[1])
    seen = np.cumsum(~np.isnan(y), axis=1, dtype=np.int32)
    matters = (columns >= y.shape[1] - recent) | (size > GROSS_STEP)
    # From zero, a step is a launch or a reopening.
    eligible = matters & (seen > ENOUGH) & (before != 0) & (level != before)
    start = np.where(eligible, size, 0).argmax(axis=1)
    step = at(steps, start) * at(eligible, start)
    is_since = columns >= start[:, None]
    holds = np.cumsum(steps * is_since, axis=1) / step[:, None] > 0.5
    has_lasted = holds[:, -1] & (holds.sum(axis=1) >= 0.8 * is_since.sum(axis=1))
    # Passing spikes are no precedent for a step that has held for a while.
    size = np.where(is_since[:, [-min(HELD, y.shape[1])]], _lasting(steps), size)
    margin = 2 + ENOUGH / at(seen, start)  # a short history breaks its records more easily
    is_new = at(size, start) > margin * np.where(is_since, 0, size).max(axis=1)
    return np.exp(np.abs(step) * (has_lasted & is_new)), start


def _lasting(steps: np.ndarray) -> np.ndarray:
    """The size of each step, less what the one before or after it takes back."""
    padded = np.pad(steps, [(0, 0), (1, 1)])
    net = np.minimum(np.abs(steps + padded[:, :-2]), np.abs(steps + padded[:, 2:]))
    return np.minimum(np.abs(steps), net)


def _out_of_season(steps: np.ndarray, season: int) -> np.ndarray:
    """Each step less the usual one at that point of the season, given seasons enough to tell."""
    if season == 1:
        return steps
    whole = np.pad(steps, [(0, 0), (-steps.shape[1] % season, 0)], constant_values=np.nan)
    by_phase = whole.reshape(len(steps), -1, season).transpose(0, 2, 1)
    usual = row_medians(by_phase.reshape(len(steps) * season, -1))
    usual = np.nan_to_num(usual).reshape(-1, season)
    usual -= usual.mean(axis=1, keepdims=True)
    usual *= ((~np.isnan(steps)).sum(axis=1) >= ENOUGH_SEASONS * season)[:, None]
    return steps - usual[:, np.arange(-steps.shape[1], 0) % season]


def _resolution(y: np.ndarray) -> np.ndarray:
    """The size below which values are as good as zero."""
    typical = row_medians(np.where(y == 0, np.nan, np.abs(y)))
    is_whole = ~(np.abs(y - np.rint(y)) > 0).any(axis=1)
    crosses_zero = (y < 0).any(axis=1) & (y > 0).any(axis=1)  # so that ratios mean little
    return np.fmax(np.where(crosses_zero, typical, typical / 50), is_whole)
