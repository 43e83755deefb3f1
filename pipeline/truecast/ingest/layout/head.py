"""The first rows of a table, and what each of its columns seems to hold."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.ingest.cells.dates import DATE, are_dates, are_steps
from truecast.ingest.cells.numbers import MISSING, is_number
from truecast.ingest.cells.text import Labels, as_text, count_distinct, matches
from truecast.ingest.sources.files import FILE
from truecast.ingest.sources.source import Source

_SAMPLE_CELLS = 200


class Head:
    def __init__(self, source: Source, missing: list[str]) -> None:
        self.names = source.names
        self._own = {name for part in source.parts for name in part.head.column_names}
        cells = [piece for column in source.head() for piece in column]
        # All columns at once, as there may be thousands.
        labels = Labels.of(pa.concat_arrays([piece.cast(pa.string()) for piece in cells])).tidied()
        self._text = as_text(labels.distinct)
        own = pc.is_in(self._text, pa.array(missing, pa.string())).to_numpy(zero_copy_only=False)
        self._filled = ~matches(self._text, MISSING) & ~own
        self._number = is_number(self._text) & self._filled
        # Notes say nothing of their columns. They have no date, and a number only at the start.
        grid = labels.codes.reshape(len(self.names), -1)
        records = matches(self._text, DATE)[grid].any(0) | self._number[grid[1:]].any(0)
        grid = grid[:, records] if records.any() else grid
        self.rows, self.codes = grid.shape[1], dict(zip(self.names, grid, strict=True))

    def cells(self, *names: str) -> pa.Array:
        """The distinct cells of these columns, from the top, less the missing ones."""
        codes = np.concatenate([self.codes[name] for name in names] or [np.empty(0, int)])
        return self._text.take(pc.unique(codes[self._filled[codes]]))

    def count(self, *names: str) -> int:
        """How many different rows these columns make."""
        return count_distinct([self.codes[name] for name in names]) if names else 1

    def share(self, name: str, pattern: str) -> float:
        """How many of a column's cells, of those not missing, have this form."""
        found = matches(self._sample(name), pattern)
        return found.sum() / max(len(found), 1)

    def filled(self, name: str) -> np.ndarray:
        return self._filled[self.codes[name]]

    def is_empty(self, name: str) -> bool:
        return not self.filled(name).any()

    def has(self, name: str, pattern: str) -> bool:
        """Whether any cell has this form, the marks for a missing value included."""
        return bool(matches(self._text.take(pc.unique(self.codes[name])), pattern).any())

    def is_numeric(self, name: str) -> bool:
        if name == FILE and name not in self._own:  # as for 1.csv and 2.csv
            return False
        return 2 * self._number[self.codes[name]].sum() >= max(self.filled(name).sum(), 1)

    def is_whole(self, name: str) -> bool:
        return self.share(name, r"\d+") > 0.7

    def is_counter(self, name: str) -> bool:
        """Row numbers, such as a frame's index leaves in a file."""
        return self.is_whole(name) and len(self.cells(name)) > 0.9 * self.rows

    def counts_up(self, name: str) -> bool:
        """As the numbers of receipts do, in either direction."""
        cells = self.cells(name)
        steps = abs(np.diff(cells.filter(matches(cells, r"\d+")).cast(pa.float64())))
        return len(steps) >= 10 and bool(np.mean(steps == 1) > 0.9)

    def is_stepped(self, name: str) -> bool:
        return are_steps(self.cells(name))

    def is_dated(self, name: str) -> bool:
        return are_dates(self._sample(name))

    def _sample(self, name: str) -> pa.Array:
        codes = self.codes[name][self.filled(name)]
        return self._text.take(codes[:: len(codes) // _SAMPLE_CELLS + 1])
