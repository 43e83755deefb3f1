"""How earlier launches sold beside their peers, which gives a new item its quantiles."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from truecast.engine.new_items.peers import Catalogue
from truecast.tables import LEVELS

MOST_LAUNCHES, MOST_VALUES = 400, 30_000
STAND_INS = 100  # established items, each taken as if it had been new on some date
# What all of those count for, and the prior, in launches.
STAND_IN_WEIGHT, PRIOR_WEIGHT = 3, 1
PRIOR_SD = {True: 0.5, False: 1.0}  # of the log ratio, to a named item and to peers
_NORMAL = ndtri((np.arange(200) + 0.5) / 200)


@dataclass(frozen=True)
class Launches:
    """Arrays are by launch, and then by the periods since."""

    rows: np.ndarray
    cutoffs: np.ndarray  # the period before each
    is_real: np.ndarray
    is_named: np.ndarray
    usual: np.ndarray  # what its peers had been selling
    actuals: np.ndarray

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        """A launch is a first sale that comes well after the panel's start."""
        panel, horizon = catalogue.panel, catalogue.horizon
        sales = panel.y.with_values(np.where(np.abs(panel.y.values) > 0, panel.periods, np.inf))
        firsts = np.minimum(sales.reduce(np.minimum), panel.ends + 1).astype(int)
        is_launch = (firsts > panel.starts.min() + 2 * catalogue.lookback) & (firsts <= panel.ends)
        real = np.flatnonzero(is_launch)
        real = real[np.argsort(-firsts[real], kind="stable")]
        real = real[: min(MOST_LAUNCHES, MOST_VALUES // horizon + 1)]
        old = np.flatnonzero(firsts + catalogue.lookback < panel.ends)
        old = np.resize(old[np.argsort(panel.hashes[old])], STAND_INS * bool(len(old)))
        dates = np.random.default_rng(0).integers(firsts[old] + catalogue.lookback, panel.ends[old])
        rows, cutoffs = np.append(real, old), np.append(firsts[real] - 1, dates)
        peers = [*map(catalogue.peers, rows.tolist(), cutoffs.tolist(), strict=True)]
        usual = [*map(catalogue.usual, peers, cutoffs.tolist(), strict=True)]
        return cls(
            rows,
            cutoffs,
            np.arange(len(rows)) < len(real),
            np.array([each.is_named for each in peers], bool),
            np.reshape(usual, (-1, horizon)),
            panel.after(rows, cutoffs, horizon),
        )

    def ratios(self, cutoff: int, is_named: bool) -> np.ndarray:
        """Quantiles of an item's sales over its peers', by its age, from what was known by then.

        The first quarter of the horizon has its own, as sales may start with a rush or a crawl.
        """
        ages = np.arange(self.actuals.shape[1])
        is_known = (self.cutoffs[:, None] + ages < cutoff) & (self.is_named == is_named)[:, None]
        is_known &= np.isfinite(self.actuals) & (self.usual != 0)
        prior = np.exp(PRIOR_SD[is_named] * _NORMAL - PRIOR_SD[is_named] ** 2 / 2)
        stand_ins = max(is_known[~self.is_real].any(axis=1).sum(), STAND_IN_WEIGHT)
        weights = np.where(self.is_real, 1, STAND_IN_WEIGHT / stand_ins)
        quantiles = np.empty((len(ages), len(LEVELS)))
        for band in filter(np.any, [ages < len(ages) / 4, ages >= len(ages) / 4]):
            launches, steps = np.nonzero(is_known & band)
            ratios = np.append(self.actuals[launches, steps] / self.usual[launches, steps], prior)
            each = np.append(weights[launches] / band.sum(), 0 * prior + PRIOR_WEIGHT / len(prior))
            quantiles[band] = np.quantile(ratios, LEVELS, weights=each, method="inverted_cdf")
        return quantiles
