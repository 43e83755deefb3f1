"""Writing an export as CSV, Parquet or xlsx, so that text stays text in a spreadsheet."""

import codecs
import re
from datetime import date, datetime
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from truecast.core.errors import InputError
from truecast.warehouse.export import Export

SHEET_ROWS = 1_048_576
_FORMULA = r"^(\s*[=+\-@]|[\t\r\n])"
# What XML cannot hold, and an underscore that Excel would take for the start of its escape.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FIRST_EXCEL_YEAR = 1900


def write_parquet(export: Export, file: BinaryIO) -> None:
    with pq.ParquetWriter(file, export.batches.schema, compression="zstd") as writer:
        for batch in export.batches:
            writer.write_batch(batch)


def write_csv(export: Export, file: BinaryIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    file.write(codecs.BOM_UTF8)  # without it, Excel misreads all but ASCII
    batches = export.flat(lambda rows: _defused(_to_the_second(rows)))
    with pyarrow.csv.CSVWriter(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def write_xlsx(export: Export, file: BinaryIO) -> None:
    if export.rows >= SHEET_ROWS:
        raise InputError(
            f"{export.table} has {export.rows:,} rows, and a sheet holds {SHEET_ROWS - 1:,} under "
            "its header. Give --out a name that ends in .csv or .parquet."
        )
    workbook, names = Workbook(write_only=True), export.batches.schema.names
    sheet = workbook.create_sheet(export.table)
    sheet.freeze_panes = "A2"
    for number in range(1, len(names) + 1):  # a date that does not fit shows as ####
        sheet.column_dimensions[get_column_letter(number)].width = 19
    sheet.append([_cell(sheet, name) for name in names])
    for batch in export.flat(_to_the_second):
        for row in zip(*(values.to_pylist() for values in batch.columns), strict=True):
            sheet.append([_cell(sheet, value) for value in row])
    workbook.save(file)


WRITERS = {".csv": write_csv, ".parquet": write_parquet, ".xlsx": write_xlsx}


def _to_the_second(rows: pa.RecordBatch) -> pa.RecordBatch:
    fields = (
        field.with_type(pa.timestamp("s", field.type.tz)) if hasattr(field.type, "tz") else field
        for field in rows.schema
    )
    return rows.cast(pa.schema(fields), safe=False)


def _defused(rows: pa.RecordBatch) -> pa.RecordBatch:
    names, *columns = (
        pc.replace_substring_regex(cells, _FORMULA, r"'\1") if cells.type == pa.string() else cells
        for cells in (pa.array(rows.schema.names), *rows.columns)
    )
    return pa.record_batch(columns, names.to_pylist())


def _cell(sheet: Any, value: object) -> object:
    if isinstance(value, datetime):
        value = value.replace(tzinfo=None)  # a sheet has no zones, so it gets the local clock
    if isinstance(value, date) and value.year < _FIRST_EXCEL_YEAR:
        value = value.isoformat()
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
    cell.data_type, cell.number_format = "s", "@"  # not a formula now, nor once it is edited
    return cell
