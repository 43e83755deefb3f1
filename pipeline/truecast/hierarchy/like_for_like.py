"""Groups as series in their own right, with their covariates.

A plain sum jumps when a member starts, stops or has a gap, and a model would take that for demand.
So a group's series is a like-for-like index: what its established members sold, over their usual
share of it. Without such changes it is the plain sum. Each value rests on no later one, so one
panel serves every cutoff.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from truecast.core.kernels import kernel
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.hierarchy.groups import Groups

ESTABLISHED = 3  # values
QUORUM = 0.5  # of the share that has lately had values. With less, the group has a gap


@dataclass(frozen=True)
class LikeForLike:
    panel: Panel  # a series for each group, whose tier is its grouping
    shares: Ragged  # at each period, of the members that are forecast from it

    @classmethod
    def of(cls, panel: Panel, groups: Groups, is_active: np.ndarray, horizon: int) -> Self:
        """`is_active` marks the series that are forecast from the panel's end."""
        members, end, y = groups.members, panel.common_end, panel.y
        starts = np.minimum.reduceat(panel.starts[members.indices], members.indptr[:-1])
        starts, decay = starts.clip(max=end), 1 - 1 / max(4 * panel.calendar.season, 24)
        layout = members.indptr, members.indices, panel.starts, starts
        offsets = offsets_of(end + 1 - starts)
        index, shares = _index(y.values, y.offsets, *layout, offsets, is_active, decay)

        def averaged(columns: dict[str, Ragged], ahead: int) -> dict[str, Ragged]:
            spans = offsets_of(end + ahead + 1 - starts)
            rest = y.values, y.offsets, *layout, spans, decay, horizon
            return {k: Ragged(_mean(x.values, x.offsets, *rest), spans) for k, x in columns.items()}

        summed = Panel(
            ids=groups.groupings + ":" + groups.names,
            starts=starts,
            y=Ragged(index, offsets),
            calendar=panel.calendar,
            given_tiers=groups.groupings,
            static={"grouping": groups.groupings},
            past=averaged(panel.past, 0),
            known=averaged(panel.known, horizon),
            useful_from=panel.useful_from,
            holidays=panel.holidays,
        )
        periods = summed.y.with_values(
            np.where(np.isnan(index), 0, summed.periods - summed.y.spread(starts))
        )
        ends = starts + periods.reduce(np.maximum)
        return cls(summed.between(np.arange(len(starts)), starts, ends), Ragged(shares, offsets))

    def shares_at(self, rows: np.ndarray, cutoff: int) -> np.ndarray:
        """What turns these groups' forecasts of their index into ones of their sum."""
        return self.shares.at(rows, cutoff - self.panel.starts[rows])


@kernel
def _index(
    values: np.ndarray,
    offsets: np.ndarray,
    bounds: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    group_starts: np.ndarray,
    group_offsets: np.ndarray,
    is_active: np.ndarray,
    decay: float,
) -> tuple[np.ndarray, np.ndarray]:
    """A member's share is its size over the index's size, in the periods that it had values."""
    index, present = np.full(group_offsets[-1], np.nan), np.zeros(group_offsets[-1])
    for group in range(len(bounds) - 1):
        rows = members[bounds[group] : bounds[group + 1]]
        own, beside, counts = np.zeros(len(rows)), np.full(len(rows), 1e-300), np.zeros(len(rows))
        y, usual = np.empty(len(rows)), 1.0
        for place in range(group_offsets[group], group_offsets[group + 1]):
            period = group_starts[group] + place - group_offsets[group]
            for k, row in enumerate(rows):
                at = offsets[row] + period - starts[row]
                y[k] = values[at] if offsets[row] <= at < offsets[row + 1] else np.nan
            total, size, share = 0.0, 0.0, 0.0
            for k in range(len(rows)):
                if counts[k] >= ESTABLISHED and not np.isnan(y[k]):
                    total, size = total + y[k], size + abs(y[k])
                    share += own[k] / beside[k]
            if share == 0:  # none is established
                total, size, share = np.nansum(y), np.nansum(np.abs(y)), usual
            if place == group_offsets[group] or (share >= QUORUM * usual and np.isfinite(y).any()):
                index[place] = total / share
            usual, is_last = (3 * usual + share) / 4, place == group_offsets[group + 1] - 1
            for k, row in enumerate(rows):
                if size > 0 and not np.isnan(y[k]):
                    own[k], counts[k] = decay * own[k] + abs(y[k]), counts[k] + 1
                    beside[k] = decay * beside[k] + size / share
                if is_active[row] if is_last else not np.isnan(y[k]):
                    present[place] += own[k] / beside[k]
    return index, present


@kernel
def _mean(
    x: np.ndarray,
    x_offsets: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    bounds: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    group_starts: np.ndarray,
    group_offsets: np.ndarray,
    decay: float,
    lag: int,
) -> np.ndarray:
    """Weighted by the members' recent sizes, as known `lag` periods earlier."""
    totals, weights = np.zeros(group_offsets[-1]), np.full(group_offsets[-1], 1e-300)
    for group in range(len(bounds) - 1):
        for row in members[bounds[group] : bounds[group + 1]]:
            first = group_offsets[group] + starts[row] - group_starts[group]
            y, weight = (
                values[offsets[row] : offsets[row + 1]],
                1e-100 * (first == group_offsets[group]),
            )
            for t in range(group_offsets[group + 1] - first):
                if 0 <= t - lag < len(y) and not np.isnan(y[t - lag]):
                    weight += abs(y[t - lag])
                weight = max(decay * weight, 1e-100 * (weight > 0))
                totals[first + t] += weight * x[min(x_offsets[row] + t, x_offsets[row + 1] - 1)]
                weights[first + t] += weight
    return totals / weights
