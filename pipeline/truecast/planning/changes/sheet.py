"""The file's cells, as the text that its author saw."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.core.wording import quoted
from truecast.ingest.cells.numbers import NumberFormat, decimal_mark
from truecast.ingest.sources.files import open_parts
from truecast.ingest.sources.listing import source_files
from truecast.ingest.sources.remote import on_disk
from truecast.ingest.sources.source import Source
from truecast.ingest.sources.typed import open_frame
from truecast.ingest.table import Table, load

_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods")


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame  # without the blank rows, and indexed by the table's
    table: Table

    @classmethod
    def of(cls, given: Any) -> Self:
        """From a path, a URL or a frame."""
        with ExitStack() as stack, TemporaryDirectory() as folder:
            if isinstance(given, str | Path):
                path = stack.enter_context(on_disk(str(given)))
                parts = open_parts(_as_shown(path, Path(folder)), ReadSettings())
            else:
                parts = [open_frame(given)]
            source = Source(parts)
            table = load(source, source.names, source.names[:1], NumberFormat())
        rows = np.arange(len(table))
        cells = pd.DataFrame(
            {k: x.tidied().text(rows).to_pandas() for k, x in table.labels.items()}
        )
        return cls(cells[(cells != "").any(axis=1)], table)

    @property
    def names(self) -> list[str]:
        return list(self.cells)

    def refuse(self, is_wrong: pd.Series, problem: str, cells: pd.Series | None = None) -> None:
        """Name the first wrong row. `problem` has {row} in it, and perhaps {cell}."""
        for row in is_wrong.index[is_wrong][:1]:
            text = problem.replace("{row}", self.table.where(row))
            text = text if cells is None else text.replace("{cell}", quoted(cells[row]))
            raise InputError(text[0].upper() + text[1:])

    def numbers(self, name: str, settings: ReadSettings) -> pd.Series:
        """NaN for a blank. A percentage is its number of percent."""
        text = pa.array(self.cells[name].str.lstrip("'= "), pa.string())
        delimiter = next(iter(self.table.parts.values())).delimiter
        mark = decimal_mark(text, text, delimiter, settings.decimal) if delimiter else "."
        numbers = pd.Series(NumberFormat(mark).read(text), self.cells.index)
        self.refuse(np.isinf(numbers), "{cell} in {row} is not a number.", self.cells[name])
        return numbers


def _as_shown(source: str, folder: Path) -> str:
    """A workbook keeps +10% as 0.1, so a copy of it gets the signs that its formats show."""
    path, *others = source_files(source)
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise InputError("Its percentages cannot be told from numbers. Save it as xlsx or CSV.")
    if others or path.suffix.lower() not in (".xlsx", ".xlsm"):
        return source
    from openpyxl import load_workbook

    try:
        book = load_workbook(path, data_only=True)
    except BadZipFile, KeyError, ValueError:  # the usual reader knows it, or says why not
        return source
    for cell in (cell for sheet in book for row in sheet.iter_rows() for cell in row):
        if type(cell.value) in (int, float) and "%" in cell.number_format:
            cell.value = f"{100 * cell.value:+.12g}%"
        elif type(cell.value) in (int, float) and cell.number_format.lstrip('\\"').startswith("+"):
            cell.value = f"{cell.value:+.15g}"
    book.save(copy := folder / path.name)
    return str(copy)
