"""A delivery lined up with the one before it, series by series and date by date."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from truecast.core.panel import Panel


@dataclass(frozen=True)
class Alignment:
    """Its rows are the series of `earlier`, and its periods those of `panel`."""

    earlier: Panel
    panel: Panel
    # Of the whole deliveries, which the two panels may be only parts of.
    first: int  # where `panel` starts
    last: int  # where it ends
    published_end: int  # where `earlier` ends

    @classmethod
    def of(cls, earlier: Panel, panel: Panel) -> Alignment:
        pair = cls(earlier, panel, int(panel.starts.min()), int(panel.ends.max()), 0)
        return replace(pair, published_end=int(pair.periods(earlier.ends.max())))

    @cached_property
    def matches(self) -> np.ndarray:
        """Each series' row in `panel`, or -1 if it is gone."""
        return pd.Index(self.panel.ids).get_indexer(self.earlier.ids)

    def periods(self, old_periods: np.ndarray) -> np.ndarray:
        """The calendars may differ, as when month starts become month ends."""
        if self.earlier.calendar == self.panel.calendar:
            return old_periods
        origin, timeline = self._timeline
        return timeline.take(old_periods - origin, mode="clip")

    def beside(self, rows: np.ndarray, old: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a block of `earlier`, each value's period and what `panel` holds there."""
        periods = self.periods(self.earlier.ends[rows, None] + np.arange(1 - old.shape[1], 1))
        new = self.panel.values_at(self.matches[rows, None], periods)
        new[self.matches[rows] < 0] = np.nan
        return periods, new

    @cached_property
    def _timeline(self) -> tuple[int, np.ndarray]:
        span = np.arange(self.earlier.starts.min(), self.earlier.ends.max() + 1)
        return span[0], self.panel.calendar.periods(self.earlier.calendar.dates(span))
