"""Split conformal prediction, with partial pooling.

An error's score is the factor by which the uncalibrated interval had to stretch to reach it. The
intervals of a group of forecasts stretch by the quantile of its scores that gives their coverage.

A group's coverage is only an estimate, as errors go together within a series and within a block of
time. So it is corrected as far as its miss stands out from its cluster-robust standard error, as in
empirical Bayes. That is done for all forecasts, then by step, by tier, by both, and last for peaks,
troughs and the rest.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from truecast.intervals.base import COVERAGES, IntervalMethod, Uncalibrated
from truecast.models.forecast import Forecast
from truecast.tables import MEDIAN

FURTHEST = 10  # a score past this says that the series broke, not how wide its errors are
USUAL_MISS = 0.1  # in standard deviations of one hit or miss, which is 4 points at 80%
PEAK = 1.5  # times the recent level, as in a promotion. A trough is as many times below it
# Steps are grouped singly at first, and then in bands that grow by a half.
_BAND_STARTS = np.unique(np.geomspace(1, 10_000, 24).round())


class SplitConformal(IntervalMethod):
    def __init__(self, past: Uncalibrated) -> None:
        past = past.informative()
        if len(goals := past.origins + past.steps):  # the later half, as errors' sizes drift
            past = past.take(goals >= np.quantile(goals, 0.5, method="lower"))
        self.tiers, self.last_step = np.unique(past.tiers), past.steps.max(initial=1)
        scores, self.factors = stretch_scores(past), []
        series, blocks = pd.factorize(past.series)[0], pd.factorize(past.blocks)[0]
        for groups in self._groupings(past):
            factors = {}
            for group in np.unique(groups).tolist():
                pool = np.flatnonzero(groups == group)
                wanted, own = self.coverages(past, scores, pool), scores[pool]
                factors[group] = _pooled_stretch(own, wanted, series[pool], blocks[pool])
                scores[pool] = own / factors[group]
            self.factors.append(factors)

    def quantiles(self, forecasts: Uncalibrated, sources: list[Forecast]) -> np.ndarray:
        groupings = [*self._groupings(forecasts)]
        finest = 3 * groupings[-2] + groupings[-1]
        cells, kinds = pd.factorize(finest)
        examples, stretch = np.empty(len(kinds), int), np.ones((len(kinds) + 1, MEDIAN))
        examples[cells] = np.arange(len(cells))
        for groups, factors in zip(groupings, self.factors, strict=True):
            for cell, group in enumerate(groups[examples]):
                stretch[cell] *= factors.get(group, 1)
        stretch = np.column_stack([stretch, stretch[:, 0], stretch[:, ::-1]])
        return forecasts.stretched(stretch[np.where(forecasts.is_sparse, -1, cells)])

    def coverages(self, past: Uncalibrated, scores: np.ndarray, pool: np.ndarray) -> np.ndarray:
        """What each interval should cover of the rows in `pool`."""
        return COVERAGES

    def _groupings(self, rows: Uncalibrated) -> Iterator[np.ndarray]:
        bands = np.searchsorted(_BAND_STARTS, np.minimum(rows.steps, self.last_step), side="right")
        tiers = np.full(len(rows), -1)
        for place, tier in enumerate(self.tiers):
            tiers[rows.tiers == tier] = place
        sizes, levels = np.abs(rows.medians), rows.recent_levels
        peaks = 1 + (sizes > PEAK * levels) - (PEAK * sizes < levels)
        yield from (0 * bands, bands, tiers, 100 * tiers + bands, peaks)


def stretch_scores(past: Uncalibrated) -> np.ndarray:
    errors = (past.actuals - past.medians)[:, None]
    offsets = past.quantiles - past.medians[:, None]
    return errors / np.where(errors < 0, offsets[:, :MEDIAN], offsets[:, :MEDIAN:-1])


def conformal_quantiles(sorted_scores: np.ndarray, coverages: np.ndarray) -> np.ndarray:
    """Each column's ⌈(n + 1) × coverage⌉-th smallest score, or its largest where n is too few."""
    count = len(sorted_scores)
    ranks = np.clip(np.ceil((count + 1) * coverages - 1e-9).astype(int), 1, count)
    return sorted_scores[ranks - 1, np.arange(len(coverages))]


def _pooled_stretch(
    scores: np.ndarray, wanted: np.ndarray, series: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    hits, ranked, chance = scores <= 1, np.sort(scores, axis=0), COVERAGES * (1 - COVERAGES)
    covered, cells = hits.mean(axis=0), len(np.unique(series * (blocks.max() + 1) + blocks))
    noise = chance / (2 * cells) + sum(_variance(hits - covered, each) for each in (series, blocks))
    # Conformal's rank of (n + 1) × coverage, where n independent errors would have that noise.
    wanted = np.minimum(wanted + (wanted - 0.5) * noise / chance, (1 + wanted) / 2)
    signal = np.maximum(USUAL_MISS**2 * chance, (wanted - covered) ** 2 - 2 * noise)
    share = signal / (signal + noise)
    # That share of the way, in coverage or in width, whichever is less: after a break, a few
    # points of coverage can cost any width.
    whole = np.log(conformal_quantiles(ranked, wanted).clip(1e-3, FURTHEST))
    part = np.log(conformal_quantiles(ranked, covered + share * (wanted - covered)).clip(1e-3))
    return np.exp(np.median([0 * whole, share * whole, part], axis=0))


def _variance(deviations: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Of their mean, where those of one cluster may go together."""
    count = np.count_nonzero(np.bincount(clusters))
    sums = np.array([np.bincount(clusters, column) for column in deviations.T])
    return (sums**2).sum(axis=1) / len(deviations) ** 2 * count / max(count - 1, 1)
