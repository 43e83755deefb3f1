"""A source's columns in memory, at a few bytes a cell: labels as codes, and numbers as floats."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from truecast.ingest import limits
from truecast.ingest.cells.numbers import NumberFormat
from truecast.ingest.cells.text import Labels, as_text, matches
from truecast.ingest.sources.files import FILE
from truecast.ingest.sources.part import Part, read_ahead
from truecast.ingest.sources.source import Source

_KEPT_TEXTS = 200  # unreadable cells of one batch, to quote


@dataclass(frozen=True)
class Table:
    labels: dict[str, Labels]
    numbers: list[str]
    values: np.ndarray  # a row of floats for each of `numbers`
    unreadable: dict[tuple[int, int], str]  # some of the cells that were no number, as they stood
    parts: dict[int, Part]  # by the row that each begins at

    def __len__(self) -> int:
        return self.values.shape[1]

    def where(self, row: int) -> str:
        """A row as the user would find it."""
        firsts = list(self.parts)
        first = firsts[bisect_right(firsts, row) - 1]
        place = f"row {row - first + self.parts[first].first_row}"
        is_alone = len(firsts) == 1 and FILE not in self.parts[first].constants
        return place if is_alone else f"{place} of {self.parts[first].name}"

    def blank_rows(self) -> np.ndarray:
        """Those with no label but the ones that their file's path gives."""
        given = {name for part in self.parts.values() for name in part.constants}
        own = (column for name, column in self.labels.items() if name not in given)
        return np.all([matches(as_text(column.distinct), "")[column.codes] for column in own], 0)

    def from_edge(self, rows: np.ndarray) -> np.ndarray:
        """How many rows lie between each of these and the nearer end of its part."""
        edges = np.array([*self.parts, len(self)])
        part = np.searchsorted(edges, rows, "right")
        return np.minimum(rows - edges[part - 1], edges[part] - 1 - rows)


def load(source: Source, labels: list[str], numbers: list[str], form: NumberFormat) -> Table:
    coders = {name: _Coder() for name in labels}
    blocks: list[np.ndarray] = []
    unreadable: dict[tuple[int, int], str] = {}
    parts: dict[int, Part] = {}
    rows, latest = 0, None
    for part, batch in read_ahead(source.batches(list(dict.fromkeys(labels + numbers)))):
        if part is not latest:
            parts[rows] = latest = part
        for name, coder in coders.items():
            coder.add(batch[name])
        blocks.append(_read_numbers([batch[name] for name in numbers], form))
        for column, row in np.argwhere(np.isinf(blocks[-1]))[:_KEPT_TEXTS].tolist():
            unreadable[column, rows + row] = str(batch[numbers[column]][row])
        rows += blocks[-1].shape[1]
        limits.refuse_past(
            limits.MAX_CELLS, rows * len(numbers), "There are over {} values", "Split the data."
        )
    values = _joined(blocks)
    return Table(
        {name: coder.finish() for name, coder in coders.items()}, numbers, values, unreadable, parts
    )


def _read_numbers(columns: list[pa.Array], form: NumberFormat) -> np.ndarray:
    columns = [x.dictionary_decode() if pa.types.is_dictionary(x.type) else x for x in columns]
    if len({column.type for column in columns}) == 1:
        return form.read(pa.concat_arrays(columns)).reshape(len(columns), -1)
    return np.stack([form.read(column) for column in columns])


def _joined(blocks: list[np.ndarray]) -> np.ndarray:
    """Like `np.concatenate`, but freeing each block as it goes, so that nothing is held twice."""
    end = sum(block.shape[-1] for block in blocks)
    whole = np.empty((*blocks[0].shape[:-1], end), blocks[0].dtype)
    while blocks:
        block = blocks.pop()
        whole[..., end - block.shape[-1] : end] = block
        end -= block.shape[-1]
        pa.default_memory_pool().release_unused()
    return whole


class _Coder:
    """Codes a column batch by batch."""

    def __init__(self) -> None:
        self._codes: list[np.ndarray] = []
        self._distinct: list[pa.Array] = []  # what the codes point into, once there are any
        self._waiting: list[Labels] = []  # batches with codes of their own
        self._repeats = True  # within a batch; if not, coding it before the merge gains nothing

    def add(self, cells: pa.Array) -> None:
        if self._repeats or pa.types.is_dictionary(cells.type):
            self._waiting.append(Labels.of(cells))
            self._repeats = 2 * len(self._waiting[-1].distinct) <= len(cells)
        else:
            self._waiting.append(Labels(np.arange(len(cells)), cells))
        # Merging costs as much as what is known already, so let a few times that much gather.
        waiting = sum(len(batch.distinct) for batch in self._waiting)
        if waiting > 4 * sum(map(len, self._distinct)):
            self._merge()

    def finish(self) -> Labels:
        self._merge()
        return Labels(_joined(self._codes), self._distinct[0])

    def _merge(self) -> None:
        lists = self._distinct + [batch.distinct for batch in self._waiting]
        if len({cells.type for cells in lists}) > 1:
            lists = [as_text(cells) for cells in lists]
        merged = Labels.of(pa.concat_arrays(lists))
        first = sum(map(len, self._distinct))
        if not np.array_equal(merged.codes[:first], np.arange(first)):  # as text, some became one
            self._codes = [merged.codes[codes] for codes in self._codes]
        for batch in self._waiting:
            self._codes.append(merged.codes[first:][batch.codes])
            first += len(batch.distinct)
        self._distinct, self._waiting = [merged.distinct], []
