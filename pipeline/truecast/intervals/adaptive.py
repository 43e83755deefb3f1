"""Adaptive conformal inference (Gibbs and Candès, 2021), carried from origin to origin."""

import numpy as np

from truecast.intervals.base import COVERAGES, Uncalibrated
from truecast.intervals.conformal import SplitConformal, conformal_quantiles, stretch_scores

FASTEST_RATE = 0.8
HALF_RATE_ROWS = 40  # an origin with this many errors moves the level at half the fastest rate


class AdaptiveConformal(SplitConformal):
    """After each origin, ask for more coverage if it fell short there, and for less if not.

    Where an origin's forecast was really published, what counts is whether that one covered.
    """

    def __init__(self, past: Uncalibrated, live: Uncalibrated | None = None) -> None:
        self.live = (past.take(np.arange(0)) if live is None else live).informative()
        super().__init__(past)

    def coverages(self, past: Uncalibrated, scores: np.ndarray, pool: np.ndarray) -> np.ndarray:
        origins, scores, live = past.origins[pool], scores[pool], self.live
        live = live.take(
            np.isin(live.steps, past.steps[pool]) & np.isin(live.tiers, past.tiers[pool])
        )
        live_hits = stretch_scores(live) <= 1
        ranked, asked = np.sort(scores, axis=0), COVERAGES
        for origin in np.union1d(origins, live.origins):
            if (was_published := live.origins == origin).any():
                # Its answer came only steps later, by when the level had moved on.
                hits, delay = live_hits[was_published], live.steps[was_published].mean()
            else:
                hits, delay = scores[origins == origin] <= conformal_quantiles(ranked, asked), 1
            asked = _nudge(asked, hits, FASTEST_RATE / delay)
        return asked


def _nudge(asked: np.ndarray, hits: np.ndarray, rate: float) -> np.ndarray:
    """In log odds, so that the level neither leaves (0, 1) nor sticks at an end."""
    rate *= len(hits) / (len(hits) + HALF_RATE_ROWS)
    shortfall = (COVERAGES - hits.mean(axis=0)) / (COVERAGES * (1 - COVERAGES))
    odds = asked / (1 - asked) * np.exp(np.clip(rate * shortfall, -1, 1))
    return np.clip(odds / (1 + odds), 1e-3, 1 - 1e-4)
