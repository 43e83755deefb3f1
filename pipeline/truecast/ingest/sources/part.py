"""One file, sheet or frame, ready to be streamed."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import pyarrow as pa

BATCH_CELLS = 3_000_000
HEAD_CELLS = 100_000  # what the layout and the number format are judged by
type Batch = pa.RecordBatch | pa.Table


@dataclass(frozen=True)
class Part:
    name: str
    head: pa.Table  # the first rows
    batches: Callable[[list[str]], Iterable[Batch]]  # all rows, of at least the given columns
    form: str  # in words
    first_row: int = 1  # the number that the user's editor shows for the first row of data
    delimiter: str = ""
    constants: dict[str, str] = field(default_factory=dict)  # columns that its path stands for
    precedence: int = 0  # its covariates replace those of parts with a lower one

    def without(self, names: Iterable[str]) -> Part:
        unwanted = set(map(str.lower, names))
        kept = [name for name in self.head.column_names if name.lower() not in unwanted]
        return replace(self, head=self.head.select(kept))


def rows_in(cells: int, columns: int) -> int:
    return max(cells // max(columns, 1), 100)


def part_of(table: pa.Table, name: str, form: str, first_row: int = 1) -> Part:
    """A part that is in memory already."""
    head = table.slice(0, rows_in(HEAD_CELLS, table.num_columns))
    size = rows_in(BATCH_CELLS, table.num_columns)
    return Part(name, head, lambda names: table.select(names).to_batches(size), form, first_row)


def read_ahead[T](batches: Iterator[T]) -> Iterator[T]:
    """Decode each batch on another core while the one before it is being used."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
