"""Which columns name a series, judged on the whole table, and the ids that they make."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.errors import InputError
from truecast.core.wording import listed
from truecast.ingest import vocabulary
from truecast.ingest.cells.text import Labels, combinations, count_distinct, matches
from truecast.ingest.sources.files import FILE
from truecast.ingest.table import Table

_SAMPLE_ROWS = 500_000
_SEPARATORS = ("/", " | ", " ‖ ")


class KeySearch:
    """`dates` are codes by row, or None where each row holds a whole series."""

    def __init__(self, table: Table, dates: np.ndarray | None, usable: np.ndarray) -> None:
        self._table, self._is_wide = table, dates is None
        self._rows = np.flatnonzero(usable if dates is None else usable & _on_some_dates(dates))
        self._dates = np.zeros(len(self._rows)) if dates is None else dates[self._rows]

    def fewest(self, candidates: list[str], may_be_log: bool) -> list[str]:
        """The fewest columns that leave one row for each series and date."""
        eligible = [name for name in candidates if name != FILE and self._recurs(name)]
        eligible.sort(key=lambda name: not vocabulary.is_id(name))
        key = [name for name in eligible[:1] if self._is_wide or vocabulary.is_id(name)]
        slips = 0 if self._is_wide else 0.02 * len(self._rows)  # a few duplicates make no key
        for name in eligible[len(key) :]:
            if self._cells([*key, name]) > self._cells(key) + slips:
                key.append(name)
        for name in key[::-1]:
            rest = [other for other in key if other != name]
            if rest and self._cells(rest) == self._cells(key):
                key = rest
        if may_be_log and not self._is_panel(key):
            self._refuse_a_choice(eligible)
        if FILE in candidates and self._files_disagree(key):
            key.append(FILE)
        return sorted(key, key=candidates.index)

    def _columns(self, key: list[str]) -> list[np.ndarray]:
        return [self._table.labels[name].codes[self._rows] for name in key]

    def _series(self, key: list[str]) -> int:
        return count_distinct(self._columns(key)) if key else 1

    def _cells(self, key: list[str]) -> int:
        return count_distinct([self._dates, *self._columns(key)])

    def _recurs(self, name: str) -> bool:
        """An order number or a remark tells rows apart too, but each lives on a single date."""
        return self._cells([]) == 1 or self._cells([name]) > 1.1 * self._series([name])

    def _is_panel(self, key: list[str]) -> bool:
        """In a panel, unlike a log, a date has one row for each of a good share of the series."""
        series = self._series(key)
        shared = min(0.7 * series, 1 + 0.3 * series) * self._cells([])
        return self._cells(key) > max(0.95 * len(self._rows), shared)

    def _refuse_a_choice(self, eligible: list[str]) -> None:
        if len(varied := [name for name in eligible if self._series([name]) > 1]) > 1:
            raise InputError(
                f"Several columns could name the series: {listed(varied)}. Choose with --id, and "
                "repeat it for a key of several columns. With --id none, all rows make one series."
            )

    def _files_disagree(self, key: list[str]) -> bool:
        """Exports that overlap mostly agree, and files that each hold their own series do not."""
        values = self._table.values[0][self._rows]
        valued = np.isfinite(values)
        cells = [column[valued] for column in (self._dates, *self._columns(key))]
        disputes = count_distinct([*cells, values[valued]]) - count_distinct(cells)
        return disputes > 0.2 * valued.sum() and self._cells([*key, FILE]) > 0.95 * len(values)


def _on_some_dates(dates: np.ndarray) -> np.ndarray:
    """All the rows of a few dates show which columns tell rows apart as well as all rows do."""
    count = int(dates.max()) + 1
    every = max(min(len(dates) // _SAMPLE_ROWS, count // 3), 1)
    return (np.arange(count) % every == 0)[dates]


@dataclass(frozen=True)
class Key:
    codes: np.ndarray  # by row
    cells: dict[str, pa.Array]  # each column's text, by code

    @classmethod
    def of(cls, table: Table, names: list[str]) -> Key:
        if not names:
            return cls(np.zeros(len(table), np.int8), {})
        codes, cells = combinations([table.labels[name].tidied() for name in names])
        return cls(codes, dict(zip(names, cells, strict=True)))

    def __len__(self) -> int:
        return len(next(iter(self.cells.values()))) if self.cells else 1

    def count_cells(self, pattern: str) -> np.ndarray:
        """By code, how many columns have a cell of this form."""
        found = (matches(cells, pattern) for cells in self.cells.values())
        return sum(found, np.zeros(len(self), int))

    def name_series(
        self, variables: list[str]
    ) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
        """The ids in order, their key columns, and each one's position by variable and row."""
        kinds = Labels.of(pa.array(variables))
        count, width = len(self), len(kinds.distinct)
        key = {name: c.take(np.arange(count).repeat(width)) for name, c in self.cells.items()}
        named = kinds.distinct.take(np.tile(np.arange(width), count))
        if width > 1:
            key["variable (column)" if "variable" in key else "variable"] = named
        ids = _joined(list(key.values())) if key else named
        order = pc.sort_indices(ids).to_numpy()
        ranks = np.argsort(order).astype(np.int32).reshape(count, width).T[kinds.codes]
        ids = ids.take(order).to_numpy(zero_copy_only=False)
        columns = {
            name: ids if len(key) == 1 else cells.take(order).to_numpy(zero_copy_only=False)
            for name, cells in key.items()
        }
        return ids, columns, np.ascontiguousarray(ranks[:, self.codes])


def _joined(key: list[pa.Array]) -> pa.Array:
    """By the first separator that keeps different keys apart."""
    for separator in _SEPARATORS:
        ids = pc.binary_join_element_wise(*key, separator)
        if len(key) == 1 or pc.count_distinct(ids).as_py() == len(ids):
            return ids
    raise InputError("Different keys join into the same id. Give one column of ids with --id.")
