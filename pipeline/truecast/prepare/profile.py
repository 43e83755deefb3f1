"""What kind of series each one is: its tier, its demand class and the scale of its errors."""

import numpy as np
import pandas as pd

from truecast.core.calendar import Calendar
from truecast.core.kernels import kernel
from truecast.core.panel import Panel, Ragged

# Syntetos and Boylan's bounds on the mean interval between sales, and on their squared variation.
SPARSE_INTERVAL, ERRATIC_VARIATION = 1.32, 0.49
LARGEST_COUNT = 100  # a mean past which ties between quantiles and actuals no longer matter


def default_tier_bounds(calendar: Calendar) -> list[int]:
    """Two and three times the cycle that takes a history to learn: a year, or else a week."""
    if len(calendar.cycles) == 2:  # days show their week in a quarter, and their year in two
        return [13 * calendar.season, round(2 * calendar.cycles[1])]
    learnable = [round(cycle) for cycle in calendar.cycles[:2]]
    length = max(learnable[-1] if learnable else 1, 6 if calendar.season < 4 else 4)
    return [2 * length, 3 * length]


def assign_tiers(panel: Panel, rows: np.ndarray, ages: np.ndarray, bounds: list[int]) -> np.ndarray:
    names, codes = tier_codes(panel, rows, ages, bounds)
    return names[codes]


def tier_codes(
    panel: Panel, rows: np.ndarray, ages: np.ndarray, bounds: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The names of the tiers, and the place among them of each series' own."""
    if panel.given_tiers is not None:
        codes, names = pd.factorize(panel.given_tiers[rows])
        return names.astype(str), codes
    bounds = bounds or default_tier_bounds(panel.calendar)
    names = np.array([f"tier_{number}" for number in range(1, len(bounds) + 2)])
    return names, np.searchsorted(bounds, ages, side="right")


def demand_classes(y: Ragged) -> np.ndarray:
    size = np.abs(np.nan_to_num(y.values))
    observed, sales, total, squares = (
        y.with_values(part).reduce(np.add)
        for part in (~np.isnan(y.values), size > 0, size, size**2)
    )
    is_sparse = observed >= SPARSE_INTERVAL * sales
    is_erratic = squares * sales >= (1 + ERRATIC_VARIATION) * total**2
    names = np.array(["smooth", "erratic", "intermittent", "lumpy", "no_demand"])
    return names[np.where(sales == 0, 4, 2 * is_sparse + is_erratic)]


def are_sparse(y: Ragged, season: int) -> np.ndarray:
    """Whether zeros are common of late, and come by chance.

    Those of a closed day, of the night or from before a launch follow the last period or season.
    """
    recent = y.tail(min(max(3 * season, 24), y.lengths.max()))
    flags = np.where(np.isnan(recent), np.nan, recent == 0)
    share, sales = np.nanmean(flags, axis=1), (flags == 0).sum(axis=1)
    is_foreseen = np.zeros(len(y), bool)
    for lag in {1, season}:
        changes = np.abs(flags[:, lag:] - flags[:, :-lag])
        pairs = np.isfinite(changes).sum(axis=1)
        by_chance = 2 * share * (1 - share) * pairs
        is_foreseen |= (np.nansum(changes, axis=1) + 0.5 < by_chance / 3) & (sales >= 4)
    return (share >= 0.25) & ~is_foreseen


def idle_periods(y: Ragged) -> np.ndarray:
    return _idle_periods(y.values, y.offsets)


@kernel
def _idle_periods(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The last run of zeros, if it is the longest since the first sale, and too long for chance."""
    idle = np.zeros(len(offsets) - 1)
    for row in range(len(idle)):
        if values[offsets[row + 1] - 1] != 0:
            continue
        run, longest, zeros, sales = 0, 0, 0, 0
        for value in values[offsets[row] : offsets[row + 1]]:
            if value == 0:
                run += sales > 0
            else:
                longest = max(longest, run)
                zeros += run
                sales += 1
                run = 0
        if run > max(2 * longest, 2) and ((zeros + 1) / (zeros + sales + 2)) ** run < 1e-3:
            idle[row] = run
    return idle


def are_whole(y: Ragged) -> np.ndarray:
    return ~y.with_values(y.values > np.floor(y.values)).reduce(np.logical_or)


def are_counts(y: Ragged) -> np.ndarray:
    given = y.with_values(np.nan_to_num(y.values))
    is_small = given.reduce(np.add) < LARGEST_COUNT * y.lengths
    return are_whole(y) & is_small & (given.reduce(np.minimum) >= 0)


def volumes(y: Ragged, season: int) -> np.ndarray:
    pieces = np.array_split(np.arange(len(y)), len(y) * season // 2**20 + 1)  # to bound memory
    return np.concatenate([np.nanmean(np.abs(y.tail(season, rows)), axis=1) for rows in pieces])


def naive_errors(y: Ragged, season: int) -> np.ndarray:
    """The mean absolute and the mean squared seasonal-naive error, NaN where they are zero.

    Where no two values are a season apart, neighbours stand in.
    """
    errors = _naive_errors(y.values, y.offsets, season)
    errors = np.where(np.isnan(errors), _naive_errors(y.values, y.offsets, 1), errors)
    return np.where(errors > 0, errors, np.nan)


@kernel
def _naive_errors(values: np.ndarray, offsets: np.ndarray, lag: int) -> np.ndarray:
    errors = np.empty((2, len(offsets) - 1))
    for row in range(len(offsets) - 1):
        absolute, squared, count = 0.0, 0.0, 0.0
        for t in range(offsets[row] + lag, offsets[row + 1]):
            error = abs(values[t] - values[t - lag])
            if not np.isnan(error):
                absolute, squared, count = absolute + error, squared + error**2, count + 1
        errors[0, row], errors[1, row] = absolute / count, squared / count
    return errors
