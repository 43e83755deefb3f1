"""The published mean: the median, plus as much of the upper tail as past sums have borne out.

A skewed forecast's mean rests on its highest quantiles, which are its least certain part.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from truecast.core.distribution import mean_of
from truecast.ensemble.stacking import StackingRows

MOST_SHARE = 3.0
PRIOR_SD = 1.0  # of a tier's share, around 1


@dataclass(frozen=True)
class MeanCalibration:
    shares: dict[str, float]  # by tier

    @classmethod
    def of(cls, past: StackingRows) -> Self:
        """Each share makes the errors sum to zero, and is shrunk by its standard error."""
        means, skews = _parts(past)
        shares = {}
        for tier in np.unique(past.tiers).tolist():
            rows = np.flatnonzero((past.tiers == tier) & ~past.is_sparse)
            if (total := skews[rows].sum()) > 0:
                errors = (past.actuals - means)[rows] / total
                rest = errors - errors.sum() * skews[rows] / total
                clusters = past.series[rows], past.blocks[rows]
                noise = sum((np.bincount(pd.factorize(c)[0], rest) ** 2).sum() for c in clusters)
                weight = PRIOR_SD**2 / (PRIOR_SD**2 + noise)
                shares[tier] = np.clip(1 + weight * errors.sum(), 0, MOST_SHARE)
        return cls(shares)

    def __call__(self, rows: StackingRows) -> np.ndarray:
        means, skews = _parts(rows)
        for tier, share in self.shares.items():
            means += (share - 1) * skews * ((rows.tiers == tier) & ~rows.is_sparse)
        return means


def _parts(rows: StackingRows) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and how far it lies above the median.

    A quantile counts for no more than the series' highest value, unless its mirror image does.
    """
    highest = np.maximum(rows.peaks, 2 * rows.medians - rows.quantiles[:, 0])
    means = mean_of(np.maximum(np.minimum(rows.quantiles, highest[:, None]), rows.floors[:, None]))
    return means, np.maximum(means - np.maximum(rows.medians, rows.floors), 0)
