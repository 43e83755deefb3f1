"""Many series on one calendar, held as flat arrays so that kernels can take them all at once."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from truecast.core.calendar import Calendar

STRAGGLERS = 0.1  # the share of series that may run on past the rest without moving their end


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ranges(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`first, first + 1, ...` for each pair, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(firsts - offsets[:-1], lengths) + np.arange(offsets[-1])


@dataclass(frozen=True)
class Ragged:
    """Rows of differing length: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[row] for row in range(len(self)))

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def count(self) -> int:
        """Of the values that are not NaN."""
        pieces = np.array_split(self.values, len(self.values) // 2**20 + 1)
        return sum(int(np.count_nonzero(~np.isnan(piece))) for piece in pieces)

    def with_values(self, values: np.ndarray) -> Ragged:
        return Ragged(values, self.offsets)

    def cut(self, rows: np.ndarray, skip: np.ndarray | int, lengths: np.ndarray) -> Ragged:
        """From each of `rows`, `lengths` values after the first `skip`."""
        return Ragged(self.values[ranges(self.offsets[rows] + skip, lengths)], offsets_of(lengths))

    def take(self, rows: np.ndarray) -> Ragged:
        return self.cut(rows, 0, self.lengths[rows])

    def joined(self, other: Ragged) -> Ragged:
        lengths = np.append(self.lengths, other.lengths)
        return Ragged(np.append(self.values, other.values), offsets_of(lengths))

    def padded(self, lengths: np.ndarray) -> Ragged:
        """Each row cut to a length, or brought up to it by repeating its last value."""
        lasts = np.repeat(self.offsets[1:] - 1, lengths)
        places = np.minimum(ranges(self.offsets[:-1], lengths), lasts)
        return Ragged(self.values[places], offsets_of(lengths))

    def at(self, rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """NaN outside the row. The two arrays broadcast."""
        inside = (positions >= 0) & (positions < self.lengths[rows])
        values = self.values.take(self.offsets[rows] + positions, mode="clip")
        return np.where(inside, values, np.nan)

    def window(self, rows: np.ndarray, firsts: np.ndarray, width: int) -> np.ndarray:
        """From each of `rows`, `width` values from position `firsts` on."""
        return self.at(rows[:, None], firsts[:, None] + np.arange(width))

    def tail(self, width: int, rows: np.ndarray | None = None) -> np.ndarray:
        rows = np.arange(len(self)) if rows is None else rows
        return self.window(rows, self.lengths[rows] - width, width)

    def carried(self) -> Ragged:
        """Each NaN replaced by the latest value before it in its row."""
        source = np.where(np.isnan(self.values), 0, np.arange(len(self.values)))
        source[self.offsets[:-1]] = self.offsets[:-1]
        return self.with_values(self.values[np.maximum.accumulate(source)])

    def reduce(self, operation: np.ufunc) -> np.ndarray:
        """One number a row, such as `np.add` or `np.fmin` gives. No row may be empty."""
        return operation.reduceat(self.values, self.offsets[:-1])

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        """Each row's entry, once for every value of that row."""
        return np.repeat(per_row, self.lengths)


@dataclass(frozen=True)
class Panel:
    """Each series runs from its first value to its last, with NaN in the gaps between."""

    ids: np.ndarray  # of str
    starts: np.ndarray  # the period of each series' first value
    y: Ragged
    calendar: Calendar
    # One entry a series.
    keys: dict[str, np.ndarray] = field(default_factory=dict)  # the user's columns behind the id
    static: dict[str, np.ndarray] = field(default_factory=dict)  # covariates, text or numbers
    labels: dict[str, np.ndarray] = field(default_factory=dict)  # text that no model sees
    given_tiers: np.ndarray | None = None
    # Numeric covariates, starting where their series does.
    past: dict[str, Ragged] = field(default_factory=dict)  # as long as the series
    known: dict[str, Ragged] = field(default_factory=dict)  # at least as long: into the future
    useful_from: dict[str, int] = field(default_factory=dict)  # the period, by covariate
    holidays: dict[str, list[int]] = field(default_factory=dict)  # by name, days since 1970
    stockouts: Ragged | None = None  # the sales where a stock-out is flagged, and NaN elsewhere
    # Those with a plan and no history. Each has one value, a zero on the date of its launch.
    new_items: Panel | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def ends(self) -> np.ndarray:
        """The period of each series' last value."""
        return self.starts + self.y.lengths - 1

    @cached_property
    def reaches(self) -> np.ndarray:
        """The period of each series' last value, or of its last stock-out if that is later."""
        return self.starts + (self.stockouts or self.y).lengths - 1

    @cached_property
    def common_end(self) -> int:
        """The latest period that the panel as a whole has reached."""
        starts, ends = np.sort(self.starts), np.sort(self.reaches)
        alive = np.searchsorted(starts, ends, side="right") - np.searchsorted(ends, ends)
        return int(ends[alive > STRAGGLERS * alive.max()][-1])

    @cached_property
    def hashes(self) -> np.ndarray:
        """A number from the id alone, which samples and shards go by."""
        return pd.util.hash_array(self.ids, categorize=False)

    @property
    def periods(self) -> np.ndarray:
        """The period of every value."""
        return ranges(self.starts, self.y.lengths)

    def values_at(self, rows: np.ndarray, periods: np.ndarray | int) -> np.ndarray:
        return self.y.at(rows, periods - self.starts[rows])

    def observed_at(self, period: int) -> np.ndarray:
        """The rows of the series that have a value at `period`."""
        rows = np.flatnonzero((self.starts <= period) & (period <= self.ends))
        return rows[~np.isnan(self.y.values[self.y.offsets[rows] + period - self.starts[rows]])]

    def after(self, rows: np.ndarray, cutoff: np.ndarray | int, horizon: int) -> np.ndarray:
        """What the series did in the `horizon` periods after `cutoff`, NaN where unknown."""
        return self.y.window(rows, cutoff + 1 - self.starts[rows], horizon)

    def with_covariates_at(self, cutoff: int) -> Self:
        """Only those that were of any use by then."""

        def useful[T](columns: dict[str, T]) -> dict[str, T]:
            return {k: x for k, x in columns.items() if self.useful_from.get(k, cutoff) <= cutoff}

        static, past, known = useful(self.static), useful(self.past), useful(self.known)
        return replace(self, static=static, past=past, known=known)

    def extended(self, counts: np.ndarray, values: np.ndarray | float) -> Self:
        """Each series with so many more periods, which hold these values."""
        lengths = self.y.lengths + counts
        y, past = self.y.padded(lengths), {k: x.padded(lengths) for k, x in self.past.items()}
        y.values[ranges(y.offsets[1:] - counts, counts)] = values
        return replace(self, y=y, past=past)

    def planned(self, name: str, rows: np.ndarray, periods: np.ndarray) -> np.ndarray:
        """A known covariate's values. Its first and last hold beyond its ends."""
        x = self.known[name]
        return x.at(rows, (periods - self.starts[rows]).clip(0, x.lengths[rows] - 1))

    def replanned(
        self, name: str, rows: np.ndarray, periods: np.ndarray, values: np.ndarray
    ) -> Self:
        """With other values of a known covariate. The three arrays broadcast."""
        rows, positions, values = np.broadcast_arrays(rows, periods - self.starts[rows], values)
        lengths, is_begun = self.known[name].lengths.copy(), positions >= 0
        np.maximum.at(lengths, rows, positions + 1)
        x = self.known[name].padded(lengths)
        x.values[(x.offsets[rows] + positions)[is_begun]] = values[is_begun]
        return replace(self, known=self.known | {name: x})

    def with_new_items(self) -> Panel:
        """As its last rows, each with a zero at the panel's end, so that groups can hold them."""
        if (new := self.new_items) is None:
            return self

        def both(group: str) -> dict:
            ours, theirs = getattr(self, group), getattr(new, group)
            join = Ragged.joined if group in ("past", "known") else np.append
            return {name: join(x, theirs[name]) for name, x in ours.items() if name in theirs}

        groups: dict = {name: both(name) for name in ("keys", "static", "labels", "past", "known")}
        return Panel(
            ids=np.append(self.ids, new.ids),
            starts=np.append(self.starts, np.full(len(new), self.common_end)),
            y=self.y.joined(new.y),
            calendar=self.calendar,
            given_tiers=self.given_tiers
            if self.given_tiers is None or new.given_tiers is None
            else np.append(self.given_tiers, new.given_tiers),
            useful_from=self.useful_from,
            holidays=self.holidays,
            stockouts=self.stockouts and new.stockouts and self.stockouts.joined(new.stockouts),
            **groups,
        )

    def take(self, rows: np.ndarray) -> Self:
        return self.between(rows, self.starts[rows], self.ends[rows])

    def between(self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray | int) -> Self:
        """The series in `rows`, each cut to a span whose two ends hold values."""
        skip, lengths = starts - self.starts[rows], ends - starts + 1

        def onward(x: Ragged) -> Ragged:
            return x.cut(rows, skip, x.lengths[rows] - skip)

        return replace(
            self,
            ids=self.ids[rows],
            starts=starts,
            y=self.y.cut(rows, skip, lengths),
            keys={name: column[rows] for name, column in self.keys.items()},
            static={name: column[rows] for name, column in self.static.items()},
            labels={name: column[rows] for name, column in self.labels.items()},
            given_tiers=None if self.given_tiers is None else self.given_tiers[rows],
            past={name: x.cut(rows, skip, lengths) for name, x in self.past.items()},
            known={name: onward(x) for name, x in self.known.items()},
            stockouts=self.stockouts and onward(self.stockouts),
            new_items=None,
        )
