"""The place of each observation in a panel's flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truecast.core.panel import Ragged, offsets_of
from truecast.ingest import limits
from truecast.ingest.observations import DROPPED, Observations
from truecast.ingest.timing.timeline import Timeline

NOWHERE = -1


@dataclass(frozen=True)
class Grid:
    """A span of periods for every id, and a last, empty one that DROPPED points at."""

    starts: np.ndarray
    lengths: np.ndarray

    def __post_init__(self) -> None:
        remedy = "Look for a mistyped date, or choose a coarser --freq."
        limits.refuse_past(
            limits.MAX_LENGTH, self.lengths.max(), "A series spans {} periods", remedy
        )
        limits.refuse_past(limits.MAX_CELLS, self.size, "The series span {} periods in all", remedy)

    @classmethod
    def around(cls, seen: Observations, timeline: Timeline, values: np.ndarray) -> Grid:
        """From each series' first value to its last."""
        far = np.iinfo(np.int32).max
        firsts, lasts = (np.full(len(seen.ids) + 1, end, np.int32) for end in (far, -far))
        for block in seen.blocks():
            series = np.where(np.isnan(values[block]), np.intp(DROPPED), seen.series[block])
            periods = timeline.periods[seen.date[block]]
            np.minimum.at(firsts, series, periods)
            np.maximum.at(lasts, series, periods)
        lengths = np.maximum(lasts.astype(np.int64) - firsts + 1, 0)
        lengths[DROPPED] = 0
        return cls(firsts.astype(np.int64), lengths)

    def until(self, ends: np.ndarray | int) -> Grid:
        """Each series made longer, where it ends before this period."""
        return Grid(self.starts, np.maximum(self.lengths, ends - self.starts + 1) * self.present)

    @property
    def present(self) -> np.ndarray:
        return self.lengths > 0

    @property
    def ends(self) -> np.ndarray:
        """Very early for a series without values."""
        return np.where(self.present, self.starts + self.lengths - 1, np.iinfo(np.int32).min)

    @property
    def size(self) -> int:
        return int(self.lengths.sum())

    @cached_property
    def offsets(self) -> np.ndarray:
        return offsets_of(self.lengths)[:-1]

    def slots(self, seen: Observations, timeline: Timeline) -> np.ndarray:
        """Where each observation goes, or NOWHERE."""
        slots = np.empty(len(seen.y), np.int32)
        for block in seen.blocks():
            series = seen.series[block].astype(np.intp)  # or each look-up would convert it
            position = timeline.periods[seen.date[block]] - self.starts[series]
            inside = (position >= 0) & (position < self.lengths[series])
            slots[block] = np.where(inside, self.offsets[series] + position, NOWHERE)
        return slots

    def ragged(self, values: np.ndarray) -> Ragged:
        return Ragged(values, offsets_of(self.lengths[self.present]))
