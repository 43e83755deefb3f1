"""Runs of one value, as a frozen feed leaves."""

import numpy as np

from truecast.quality.profiling.rows import ENOUGH, Scores, at, faint_level, preceding

CHANCE = 1e-6  # a run of repeats likelier than this is not reported
MOST_OTHER_RUNS = 2  # other runs over a third as long; more are a habit


def stuck_run(y: np.ndarray) -> Scores:
    """The longest run of one value, or 0 where the rest of the series makes it plausible."""
    known = ~np.isnan(y)
    repeats = y == preceding(y)
    seen = np.cumsum(known, axis=1, dtype=np.int32)
    run = seen - np.maximum.accumulate(np.where(known & ~repeats, seen, 0), axis=1) + 1
    # Next to nothing that ended was a closure, and an opening run came before the launch.
    is_faint = np.abs(y) <= faint_level(y)[:, None]
    suspect = known & (run < seen) & ~is_faint
    suspect[:, -1] = run[:, -1] < seen[:, -1]
    end = np.where(suspect, run, 0).argmax(axis=1)
    length = at(run, end) * at(suspect, end)
    inside = (seen > (at(seen, end) - length)[:, None]) & (seen <= at(seen, end)[:, None])
    is_like = known & ~inside & (at(is_faint, end)[:, None] | ~is_faint)
    # Counted in runs, not values, so that a feed that froze twice does not look steady by nature.
    others, repeated, other_runs = (
        (is_like & (run == reach)).sum(axis=1) for reach in (1, 2, length[:, None] // 3 + 1)
    )
    chance = ((repeated + 1) / (others + 1)) ** (length - 1.0)
    is_stuck = (others >= ENOUGH) & (other_runs <= MOST_OTHER_RUNS) & (chance < CHANCE)
    is_lull = (at(y, end) == 0) & ((y == 0).sum(axis=1) - length > (seen[:, -1] - length) / 4)
    return length * (is_stuck & ~is_lull), inside.argmax(axis=1)
