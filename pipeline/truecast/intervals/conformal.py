"""Split conformal prediction, pooled by tier and step.

An error's score is the factor by which the uncalibrated interval had to stretch to reach it.
"""

import numpy as np

from truecast.intervals.base import COVERAGES, IntervalMethod, Uncalibrated
from truecast.models.forecast import Forecast
from truecast.tables import MEDIAN

ENOUGH_ROWS = 400  # a thinner pool takes in the neighbouring steps, and then the other tiers
BLOCK_ROWS = 100
FEW_SERIES, WIDEST_FOR_FEW, WIDEST_STRETCH = 40, 4.0, 10.0
PRIOR_ROWS = 12  # how many independent errors the uncalibrated width counts for
# Steps are pooled singly at first, and then in bands that grow by a sixth.
_BAND_STARTS = np.unique(np.geomspace(1, 10_000, 62).round())


class SplitConformal(IntervalMethod):
    def __init__(self, past: Uncalibrated) -> None:
        past = past.informative()
        scores, bands = stretch_scores(past), _bands(past.steps)
        self.block_length = past.steps.max(initial=2) // 2 or 1  # half a horizon
        self.last_band = bands.max(initial=0)

        def by_band(is_member: np.ndarray) -> np.ndarray:
            pools = (_widen(is_member, bands, band) for band in range(self.last_band + 1))
            return np.array([self._stretch(past, scores, pool) for pool in pools])

        self.overall = by_band(np.ones(len(past), bool))
        tiers, counts = np.unique(past.tiers, return_counts=True)
        self.by_tier = {tier: by_band(past.tiers == tier) for tier in tiers[counts >= ENOUGH_ROWS]}

    def quantiles(self, forecasts: Uncalibrated, sources: list[Forecast]) -> np.ndarray:
        bands = np.minimum(_bands(forecasts.steps), self.last_band)
        stretch = self.overall[bands]
        for tier, table in self.by_tier.items():
            rows = forecasts.tiers == tier
            stretch[rows] = table[bands[rows]]
        stretch[forecasts.is_sparse] = 1
        medians = forecasts.medians[:, None]
        return medians + stretch * (forecasts.quantiles - medians)

    def thresholds(self, past: Uncalibrated, scores: np.ndarray, pool: np.ndarray) -> np.ndarray:
        """The score that each interval must reach to, judging by the rows in `pool`.

        Series that share a shock miss together. So where the pool holds several well-filled time
        blocks, each gives its own threshold, and their median is not moved by one of them.
        """
        periods = past.origins[pool] + past.steps[pool]
        blocks = (periods.max() - periods) // self.block_length
        filled = np.flatnonzero(np.bincount(blocks) >= BLOCK_ROWS)
        parts = [pool[blocks == block] for block in filled] if len(filled) >= 3 else [pool]
        # A series' errors go together, so the finite-sample correction is owed on series as well.
        series = len(np.unique(past.series[pool]))
        coverages = COVERAGES * (1 + (series > FEW_SERIES) / series)
        each = [conformal_quantiles(np.sort(scores[part], axis=0), coverages) for part in parts]
        return np.median(each, axis=0)

    def _stretch(self, past: Uncalibrated, scores: np.ndarray, pool: np.ndarray) -> np.ndarray:
        """A factor for each quantile's distance from the median."""
        if not len(pool):
            return np.ones(2 * MEDIAN + 1)
        # One series' forecasts of one date, and of dates closer than the step, err together.
        outcomes = past.series[pool] + (past.origins + past.steps)[pool].astype(np.uint64)
        independent = len(np.unique(outcomes)) / np.sqrt(past.steps[pool].mean())
        weight = independent / (independent + PRIOR_ROWS)
        factors = self.thresholds(past, scores, pool).clip(1e-3, _upper_bound(past, scores, pool))
        factors **= weight
        return np.concatenate([factors, [1], factors[::-1]])


def stretch_scores(past: Uncalibrated) -> np.ndarray:
    errors = (past.actuals - past.medians)[:, None]
    offsets = past.quantiles - past.medians[:, None]
    return errors / np.where(errors < 0, offsets[:, :MEDIAN], offsets[:, :MEDIAN:-1])


def conformal_quantiles(sorted_scores: np.ndarray, coverages: np.ndarray) -> np.ndarray:
    """Each column's ⌈(n + 1) × coverage⌉-th smallest score, or its largest where n is too few."""
    count = len(sorted_scores)
    ranks = np.clip(np.ceil((count + 1) * coverages - 1e-9).astype(int), 1, count)
    return sorted_scores[ranks - 1, np.arange(len(coverages))]


def _upper_bound(past: Uncalibrated, scores: np.ndarray, pool: np.ndarray) -> np.ndarray | float:
    """Among a few series, one that broke its pattern must not stretch the intervals of all."""
    series = past.series[pool]
    if len(ids := np.unique(series)) > FEW_SERIES:
        return WIDEST_STRETCH
    each = [conformal_quantiles(np.sort(scores[pool[series == i]], axis=0), COVERAGES) for i in ids]
    return np.clip(1.5 * np.quantile(each, 0.5, axis=0, method="lower"), 1, WIDEST_FOR_FEW)


def _bands(steps: np.ndarray) -> np.ndarray:
    return np.searchsorted(_BAND_STARTS, steps, side="right") - 1


def _widen(is_member: np.ndarray, bands: np.ndarray, band: int) -> np.ndarray:
    rows = np.flatnonzero(is_member)
    distances = np.abs(bands[rows] - band)
    reach = np.searchsorted(np.cumsum(np.bincount(distances)), ENOUGH_ROWS)
    return rows[distances <= reach]
