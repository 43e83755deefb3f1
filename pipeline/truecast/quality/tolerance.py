"""Among many real series a few always look odd. This decides when that is news."""

import pandas as pd

from truecast.quality.checks import Threshold

TOGETHER = 5  # this many series that go wrong on one date have a common cause
CATALOGUE = 200  # among this many series, one that falls to nearly nothing was discontinued
MOST_TOLERANCE = 20


def raised_limit(
    check: Threshold, suspects: pd.DataFrame, series: int, threshold: float, share: float
) -> float:
    """The threshold, unless few series pass it and not together. Then one must stand out."""
    tolerance, tolerated = check.tolerance, share * series
    odd = suspects[suspects[check.column] > threshold]
    if tolerance is None or tolerated < 1 or odd.empty:
        return threshold
    scores, dates = odd[check.column], odd[check.since or "unique_id"]
    together = dates.value_counts().max()
    is_widespread = (together if tolerance.is_churn else len(odd)) > tolerated
    if is_widespread or together >= max(TOGETHER, series / 100, len(odd) * 2 / 3):
        return threshold
    # Chance shows in the worst series' peers, less one in case that is a fault too.
    peers = scores[dates != dates[scores.idxmax()]].nlargest(2).iloc[1:]
    limit = max([threshold, *peers]) * min(tolerated, MOST_TOLERANCE) ** tolerance.power
    if tolerance.by_fading and series >= CATALOGUE:
        limit = max([limit, *scores[odd.has_faded]])
    return float(limit)
