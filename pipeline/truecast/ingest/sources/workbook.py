"""Spreadsheets: xlsx, xls and ods."""

from datetime import datetime, time
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from truecast.core.errors import InputError
from truecast.core.wording import listed, quoted
from truecast.ingest import vocabulary
from truecast.ingest.cells.text import matches
from truecast.ingest.sources.formulas import uncomputed
from truecast.ingest.sources.header import TOP_ROWS, find_header
from truecast.ingest.sources.part import Part, part_of


def open_workbook(path: Path, sheet: str | None) -> Part:
    with path.open("rb") as file:  # by content, as the extension is often wrong
        book = CalamineWorkbook.from_filelike(file)
    if sheet is None:
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    elif not (names := [name for name in book.sheet_names if name.lower() == sheet.lower()]):
        raise InputError(
            f"{path.name} has no sheet {quoted(sheet)}, only {listed(book.sheet_names)}."
        )
    merged = path.suffix.lower() != ".ods"  # whose merged cells the library cannot give
    sheets = {
        name: _rows(book.get_sheet_by_name(name, load_merged_cells=merged), merged)
        for name in names
    }
    sheets = {name: rows for name, rows in sheets.items() if rows}
    if not sheets:
        raise InputError(f"{path.name} is empty.")
    headers = {name: find_header(rows[:TOP_ROWS]) for name, rows in sheets.items()}
    # A cover or a page of notes has a figure or two as well.
    enough = min(4, max(header.records for header in headers.values()))
    name, *others = [name for name, header in headers.items() if header.records >= enough]
    if others:
        raise InputError(
            f"{path.name} has tables on several sheets: {listed([name, *others])}. "
            "Choose one with --sheet."
        )
    header = headers[name]
    body = sheets[name][header.rows :]
    for column, row in uncomputed(path, name):
        if row > header.rows and _is_record(sheets[name][row - 1 : row]):
            raise InputError(
                f"The formula in cell {column}{row} of {path.name} has no result yet. Open the "
                "workbook in a spreadsheet program and save it, so that its formulas are computed."
            )
    columns = [pa.array([row[i] for row in body], pa.string()) for i in range(len(header.names))]
    return part_of(
        pa.table(columns, header.names), path.name, f"sheet {quoted(name)}", header.rows + 1
    )


def _is_record(rows: list[list[str]]) -> bool:
    """Unlike a row of totals, which is skipped whatever it holds."""
    cells = pa.array([cell for row in rows for cell in row], pa.string())
    return not matches(cells, vocabulary.BARE_TOTAL).any()


def _rows(sheet: CalamineSheet, merged: bool) -> list[list[str]]:
    cells = sheet.to_python(skip_empty_area=False)
    rows = [[_text(cell) for cell in row] for row in cells]
    for (top, left), (bottom, _) in (merged and sheet.merged_cell_ranges) or []:
        for row in rows[top + 1 : bottom + 1]:  # a label merged downward stands for each row
            if left < len(row) and not isinstance(cells[top][left], float):
                row[left] = rows[top][left]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime | time) else str(cell)
