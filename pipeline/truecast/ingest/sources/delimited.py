"""CSV and its relatives, plain or compressed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from truecast.core.errors import InputError
from truecast.core.wording import quoted
from truecast.ingest import limits
from truecast.ingest.cells.text import as_text
from truecast.ingest.sources.header import TOP_ROWS, find_header, is_figure, padded
from truecast.ingest.sources.part import HEAD_CELLS, Batch, Part, rows_in

_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_RUN_OF_LETTERS = rb"[\x81-\xff]{4}|(?:[\x81-\x9f][\x40-\xfc]){2}"
_OTHER_SCRIPTS = ["cp1251", "cp932", "gb18030", "cp949"]
_SAMPLE_BYTES = 4 << 20
_BLOCK_BYTES = 8 << 20


def open_delimited(path: Path, encoding: str | None) -> Part:
    with pa.input_stream(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if is_cut := len(sample) == _SAMPLE_BYTES:
        sample = sample.rstrip(bytes(range(128, 256)))  # not in the middle of a character
    encoding = encoding or _encoding_of(sample, path)
    text = sample.decode(encoding).removeprefix("\ufeff")
    if not text.strip():
        raise InputError(f"{path.name} is empty.")
    delimiter = max(_DELIMITERS, key=lambda delimiter: _figures_split_by(delimiter, text))
    reader = _rows(text, delimiter)
    top = list(islice(reader, TOP_ROWS))
    header = find_header(top)
    rows = top[header.rows :] + list(islice(reader, rows_in(HEAD_CELLS, len(header.names))))
    rows = rows[:-1] if is_cut else rows
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = max(widths, key=widths.__getitem__, default=len(header.names))
    body = _Body(path, encoding, delimiter, header.names, header.rows, width)
    body.refuse_overlong(enumerate(rows, header.rows))
    form = f"text with {_DELIMITERS[delimiter]}, in {encoding.replace('_', '-')}"
    return Part(
        path.name, _table(rows, header.names), body.batches, form, header.rows + 1, delimiter
    )


def _encoding_of(sample: bytes, path: Path) -> str:
    # A table has too little prose to tell "°C" from Korean, but other scripts come in runs.
    legacy = _OTHER_SCRIPTS if re.search(_RUN_OF_LETTERS, sample) else ["cp1252"]
    usual = ["utf_8", "utf_16", *legacy]
    fits = charset_normalizer.from_bytes(sample, cp_isolation=usual, threshold=np.inf)
    if not fits:
        raise InputError(f"{path.name} is not text in a usual encoding. Name it with --encoding.")
    return min(fits, key=lambda fit: fit.encoding != "utf_8").encoding  # valid UTF-8 is no accident


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _figures_split_by(delimiter: str, text: str) -> tuple[int, int]:
    """The right delimiter leaves the most numbers and dates intact, whatever the titles."""
    rows = [row for row in islice(_rows(text[:100_000], delimiter), TOP_ROWS) if len(row) > 1]
    cells = as_text(pa.array([cell for row in rows for cell in row], pa.string()))
    return int(is_figure(cells).sum()), len(rows)


def _table(rows: list[list[str]], names: list[str]) -> pa.Table:
    cells = (padded(row, len(names)) for row in rows)
    columns = list(zip(*cells, strict=True)) or [()] * len(names)
    return pa.table([pa.array(column, pa.string()) for column in columns], names)


def _count_blank(batch: Batch) -> int:
    blank = pa.scalar(True)
    for cells in batch.columns:
        blank = pc.and_(blank, pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).fill_null(True))
        if not pc.any(blank).as_py():
            return 0
    return pc.sum(blank).as_py()


@dataclass(frozen=True)
class _Body:
    """The rows below the header, as text."""

    path: Path
    encoding: str
    delimiter: str
    names: list[str]
    skip: int
    width: int  # of most rows, which Arrow reads. It hands the others back one by one.

    def batches(self, wanted: list[str]) -> Iterator[Batch]:
        ragged: dict[int, str] = {}
        done = blank = 0
        for batch in self._regular_batches(wanted, ragged):
            places: list[int] = []
            for place in ragged:
                if place - done > len(batch) + len(places):
                    break
                places.append(place)
            if places:
                cells = {p: next(_rows(ragged.pop(p), self.delimiter), []) for p in places}
                self.refuse_overlong(cells.items())
                rows = _table(list(cells.values()), self.names)
                before = np.array(places) - done - np.arange(len(places))
                order = np.insert(np.arange(len(batch)), before, len(batch) + np.arange(len(rows)))
                batch = pa.concat_tables([pa.table(batch), rows.select(wanted)]).take(order)
            blank += _count_blank(batch)
            limits.refuse_past(
                limits.MAX_BLANK_ROWS,
                2 * blank - done - len(batch),
                f"{self.path.name} has over {{}} blank rows",
                "Delete them.",
            )
            # The top rows are counted here because Arrow's skipping ignores quoted line breaks.
            yield batch.slice(min(max(self.skip - done, 0), len(batch)))
            done += len(batch)

    def refuse_overlong(self, rows: Iterable[tuple[int, list[str]]]) -> None:
        """A row of data with cells past the header has slipped, unlike a title or a note."""
        for place, cells in rows:
            overflows = place >= self.skip and "".join(cells[len(self.names) :]).strip()
            if overflows and is_figure(as_text(pa.array(cells))).sum() > 1:
                raise InputError(
                    f"Row {place + 1} of {self.path.name} has {len(cells)} cells under "
                    f"{len(self.names)} column names: {quoted(self.delimiter.join(cells))}. "
                    f"Put quotes around any cell that contains {quoted(self.delimiter)}."
                )

    def _regular_batches(self, wanted: list[str], ragged: dict[int, str]) -> Iterator[Batch]:
        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip" if len(ragged) <= limits.MAX_RAGGED_ROWS else "error"

        spare = [f"\n{n}" for n in range(self.width)]
        encoding = "utf8" if self.encoding == "utf_8" else self.encoding
        with pa.input_stream(self.path) as stream, self._within_limit(ragged):
            yield from pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    use_threads=False,  # or rows come without their numbers
                    block_size=_BLOCK_BYTES,
                    column_names=(self.names + spare)[: self.width],
                    encoding=encoding,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.string()),
                    include_columns=wanted,
                    include_missing_columns=True,
                ),
            )
        yield _table([], wanted)  # for ragged rows at the very end

    @contextmanager
    def _within_limit(self, ragged: dict[int, str]) -> Iterator[None]:
        """Arrow swallows what its handler raises, and stops with words of its own."""
        try:
            yield
        except pa.ArrowInvalid:
            what = f"{self.path.name} has over {{}} rows with more or fewer cells than the rest"
            limits.refuse_past(limits.MAX_RAGGED_ROWS, len(ragged), what, "Delete or fill them.")
            raise
