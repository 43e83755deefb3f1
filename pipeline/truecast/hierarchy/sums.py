"""Series, their published means and their actuals, added up by group as of a cutoff."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.hierarchy.request import Span
from truecast.hierarchy.spread import over

MOST_UNKNOWN = 0.05  # of a total's expected size may lack actuals, and it is still scored


@dataclass(frozen=True)
class Sums:
    """A row for each group, and a column for each step."""

    panel: Panel  # up to the cutoff
    members: np.ndarray
    mean: np.ndarray
    actual: np.ndarray  # with the mean in place of an unknown one
    size: np.ndarray
    unknown_size: np.ndarray

    @classmethod
    def of_series(
        cls, panel: Panel, rows: np.ndarray, ends: np.ndarray, mean: np.ndarray
    ) -> "Sums":
        """Each series as a group of one. `mean` holds its steps after `ends`."""
        bare = Panel(panel.ids, panel.starts, panel.y, panel.calendar)
        actual = panel.after(rows, ends, mean.shape[1])
        is_unknown, size = np.isnan(actual), np.abs(mean) + 1e-12
        return cls(
            bare.between(rows, panel.starts[rows], ends),
            np.ones(len(rows), int),
            mean,
            np.where(is_unknown, mean, actual),
            size,
            size * is_unknown,
        )

    def by(self, groups: np.ndarray) -> "Sums":
        """`groups` names one for each series. All must end at the same cutoff."""
        codes, names = pd.factorize(groups, sort=True)
        adding = csr_array((np.ones(len(codes), int), (codes, np.arange(len(codes)))))
        parts = self.members, self.mean, self.actual, self.size, self.unknown_size
        return Sums(_summed(self.panel, codes, names), *(adding @ part for part in parts))

    def outcomes(self, spans: list[Span]) -> np.ndarray:
        """By group and span, the actual total. NaN where too much of it is unknown."""
        is_known = over(self.unknown_size, spans) <= MOST_UNKNOWN * over(self.size, spans)
        has_each_step = over(self.unknown_size == self.size, spans) == 0
        return np.where(is_known & has_each_step, over(self.actual, spans), np.nan)


def _summed(panel: Panel, codes: np.ndarray, names: np.ndarray) -> Panel:
    """A member's gap is bridged by a straight line. A date that all members lack stays a gap."""
    starts = pd.Series(panel.starts).groupby(codes).min().to_numpy()
    offsets = offsets_of(panel.ends[0] - starts + 1)
    places = panel.periods + panel.y.spread((offsets[:-1] - starts)[codes])
    values, is_gap = panel.y.values.copy(), np.isnan(panel.y.values)
    values[is_gap] = np.interp(np.flatnonzero(is_gap), np.flatnonzero(~is_gap), values[~is_gap])
    sums = np.where(np.bincount(places, ~is_gap) > 0, np.bincount(places, values), np.nan)
    return Panel(np.asarray(names, object), starts, Ragged(sums, offsets), panel.calendar)
