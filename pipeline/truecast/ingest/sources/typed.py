"""Formats whose columns come named and typed: Parquet, JSON Lines and frames."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from truecast.ingest.sources.header import distinct_names
from truecast.ingest.sources.part import BATCH_CELLS, HEAD_CELLS, Batch, Part, part_of, rows_in


def open_parquet(path: Path) -> Part:
    def batches(names: list[str], cells: int = BATCH_CELLS) -> Iterator[Batch]:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            yield from file.iter_batches(rows_in(cells, len(names)), columns=names)

    schema = pa.schema(field for field in pq.read_schema(path) if not _is_opaque(field.type))
    head = next(batches(schema.names, HEAD_CELLS), schema.empty_table())
    return Part(path.name, pa.table(head), batches, "Parquet")


def open_json(path: Path) -> Part:
    import duckdb

    def batches(_: list[str], cells: int = BATCH_CELLS) -> Iterator[Batch]:
        # As text, since one field may hold 7 here and "n/a" there.
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            database.execute("set enable_progress_bar = false")
            pattern = glob.escape(str(path.absolute()))
            names = database.read_json(pattern).columns
            rows = database.read_json(pattern, columns=dict.fromkeys(names, "VARCHAR"))
            yield from rows.to_arrow_reader(rows_in(cells, len(names)))

    try:
        head = next(batches([], HEAD_CELLS), pa.table({}))
        return Part(path.name, pa.table(head), batches, "JSON")
    except duckdb.Error as error:
        raise ValueError(error) from error


def open_frame(frame: Any) -> Part:
    """A pandas frame or series with its index, or any frame that Arrow can take."""
    if not isinstance(frame, pd.DataFrame | pd.Series):
        return part_of(pa.table(frame), "the frame", "a frame")
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("y" if frame.name is None else frame.name)
    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    columns = [
        (level.name or "", level)
        for level in levels
        if level.name not in frame
        and (level.name or level.dtype.kind != "i" or len(frame.columns) == 1)
    ]
    columns += list(frame.items())
    names = ["/".join(map(str, n)) if isinstance(n, tuple) else str(n) for n, _ in columns]
    table = pa.table([_arrow(column) for _, column in columns], distinct_names(names))
    return part_of(table, "the frame", "a frame")


def _arrow(column: pd.Series | pd.Index) -> pa.Array:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = pd.PeriodIndex(column).to_timestamp()
    try:
        cells = pa.array(column, from_pandas=True)
        if not _is_opaque(cells.type):
            return cells
    except (pa.ArrowException, OverflowError):  # a mixture of types
        pass
    return pa.array(column.astype("string"), pa.string())


def _is_opaque(kind: pa.DataType) -> bool:
    is_extension = isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid()
    return is_extension or pa.types.is_nested(kind) or pa.types.is_fixed_size_binary(kind)
