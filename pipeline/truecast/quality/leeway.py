"""Among many real series a few always look odd. This decides when that is news."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

TOGETHER = 5  # series that go wrong on one date have a common cause
MOST_LEEWAY = 20


@dataclass(frozen=True)
class Leeway:
    power: float = 1  # how fast the largest score that chance gives grows with the panel
    is_churn: bool = False  # in a large panel, any number of series may do this one by one

    def limit(self, threshold: float, scores: pd.Series, dates: pd.Series, share: float) -> float:
        """The threshold, unless few series pass it and not together. Then one must stand out."""
        tolerated = share * len(scores)
        odd = dates[scores > threshold]
        together = odd.value_counts().to_numpy().max(initial=0)
        is_widespread = (together if self.is_churn else len(odd)) > tolerated
        if tolerated < 1 or is_widespread or together >= max(TOGETHER, len(odd) * 2 / 3):
            return threshold
        runner_up = scores.nlargest(min(2 + len(scores) // 100, 10)).iloc[-1]
        return float(np.maximum(threshold, runner_up) * min(tolerated, MOST_LEEWAY) ** self.power)
