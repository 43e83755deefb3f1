"""Adaptive conformal inference (Gibbs and Candès, 2021), carried from origin to origin."""

import numpy as np

from truecast.intervals.base import COVERAGES
from truecast.intervals.conformal import SplitConformal, conformal_quantiles

FASTEST_RATE = 0.8
HALF_RATE_ROWS = 40  # an origin with this many errors moves the level at half the fastest rate


class AdaptiveConformal(SplitConformal):
    """After each origin, ask for more coverage if it fell short there and for less if not."""

    def thresholds(self, scores: np.ndarray, origins: np.ndarray) -> np.ndarray:
        ranked, asked = np.sort(scores, axis=0), COVERAGES
        for origin in np.unique(origins):
            latest = scores[origins == origin]
            covered = (latest <= conformal_quantiles(ranked, asked)).mean(axis=0)
            rate = FASTEST_RATE * len(latest) / (len(latest) + HALF_RATE_ROWS)
            # Steps are in log odds, so that the level neither leaves (0, 1) nor sticks at an end.
            step = np.clip(rate * (COVERAGES - covered) / (COVERAGES * (1 - COVERAGES)), -1, 1)
            odds = asked / (1 - asked) * np.exp(step)
            asked = np.clip(odds / (1 + odds), 1e-3, 1 - 1e-4)
        return conformal_quantiles(ranked, asked)
