"""How far each series departs from its own habits.

Every function takes a matrix with a row a series, flush right and NaN where there is no value,
and gives each row's score and the column where the symptom starts.
"""

import numpy as np

Symptom = tuple[np.ndarray, np.ndarray]

ENOUGH = 8  # values, before a series can be said to have habits
ENOUGH_SEASONS = 4
CHANCE = 1e-6  # a run of repeats likelier than this is no symptom
MOST_OUTLIERS = 10  # extremes more frequent than this, or than one value in ten, are a habit
GROSS_STEP = np.log(30)  # a lasting step this large matters however long ago it came


def stuck_run(y: np.ndarray) -> Symptom:
    """The longest run of one value, or 0 where the rest of the series makes it plausible."""
    known = ~np.isnan(y)
    repeats = y == _before(y)
    seen = np.cumsum(known, axis=1, dtype=np.int32)
    run = seen - np.maximum.accumulate(np.where(known & ~repeats, seen, 0), axis=1) + 1
    # Zeros that ended were a closure, and a run that opens the series came before its launch.
    suspect = known & (run < seen) & (y != 0)
    suspect[:, -1] = run[:, -1] < seen[:, -1]
    end = np.where(suspect, run, 0).argmax(axis=1)
    length = at(run, end) * at(suspect, end)
    rest = seen[:, -1] - length
    rate = (repeats.sum(axis=1) - length + 2) / (rest + 1)
    inside = (seen > (at(seen, end) - length)[:, None]) & (seen <= at(seen, end)[:, None])
    usual = np.where(known & ~inside, run, 0).max(axis=1)
    is_stuck = (rest >= ENOUGH) & (length > 3 * usual) & (rate ** (length - 1.0) < CHANCE)
    is_lull = (at(y, end) == 0) & ((y == 0).sum(axis=1) - length > rest / 4)
    return length * (is_stuck & ~is_lull), inside.argmax(axis=1)


def outlier_ratio(y: np.ndarray, cycles: tuple[float, ...]) -> Symptom:
    """How many times further from the median a few extremes lie than every other value."""
    # Intermittent demand is judged by its sizes.
    sizes = np.where((y == 0) & ((y == 0).sum(axis=1) > MOST_OUTLIERS)[:, None], np.nan, y)
    ordered, count = np.sort(sizes, axis=1), (~np.isnan(sizes)).sum(axis=1)
    median = at(ordered, count // 2)[:, None]
    ranks = np.arange(MOST_OUTLIERS + 1)
    from_end = np.minimum(ranks, count[:, None] // 10)
    high = np.take_along_axis(ordered, count[:, None] - 1 - from_end, axis=1) - median
    low = median - np.take_along_axis(ordered, from_end, axis=1)
    # A steady or skewed series has next to no spread on one side, so the reach has a floor.
    floor = np.maximum(np.maximum(high, low)[:, -1:], np.abs(median) / 10)
    up = (high[:, :-1] / np.maximum(high[:, 1:], floor)).max(axis=1)
    down = (low[:, :-1] / np.maximum(low[:, 1:], floor)).max(axis=1)
    ratio = np.where(count >= 2 * ENOUGH, np.nan_to_num(np.maximum(up, down)), 0)
    extreme = np.where(up >= down, at(ordered, count - 1), ordered[:, 0])
    where = (y == extreme[:, None]).argmax(axis=1)
    return ratio * ~_recurs(y, where, median, cycles), where


def _recurs(
    y: np.ndarray, where: np.ndarray, median: np.ndarray, cycles: tuple[float, ...]
) -> np.ndarray:
    """Whether an extreme has its like about a cycle away, as a holiday's has."""
    lags = [round(c) + slip for c in cycles for slip in range(-int(c / 50), int(c / 50) + 1)]
    columns = where[:, None] + np.outer(lags, [-1, 1]).ravel().astype(int)
    inside = (columns >= 0) & (columns < y.shape[1])
    others = np.take_along_axis(y, columns * inside, axis=1)
    return (inside & ((others - median) / (at(y, where)[:, None] - median) > 1 / 3)).any(axis=1)


def level_shift(y: np.ndarray, season: int, recent: int) -> Symptom:
    """The factor of a recent step that has lasted, or 1 where the series took such steps before."""
    level = np.arcsinh(y / _resolution(y)[:, None])  # a logarithm that copes with 0 and below
    before = _before(level)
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
    # A short history breaks its own records more easily.
    margin = 2 + ENOUGH / at(seen, start)
    is_new = np.abs(step) > margin * np.where(is_since, 0, size).max(axis=1)
    return np.exp(np.abs(step) * (has_lasted & is_new)), start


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
    return np.fmax(typical / 50, np.where(is_whole, 1, 0))


def row_medians(y: np.ndarray) -> np.ndarray:
    """The lower median of each row's values, many times faster than `np.nanmedian`."""
    return at(np.sort(y, axis=1), ((~np.isnan(y)).sum(axis=1) - 1) // 2)


def carried_forward(y: np.ndarray) -> np.ndarray:
    """Each gap filled with the value before it."""
    is_gap = np.isnan(y)
    if not (is_gap[:, 1:] > is_gap[:, :-1]).any():
        return y
    latest = np.maximum.accumulate(np.where(is_gap, 0, np.arange(y.shape[1])), axis=1)
    return np.take_along_axis(y, latest, axis=1)


def _before(y: np.ndarray) -> np.ndarray:
    return np.pad(carried_forward(y)[:, :-1], [(0, 0), (1, 0)], constant_values=np.nan)


def at(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[np.arange(len(matrix)), columns]
