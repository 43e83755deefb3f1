"""Formats whose columns come named and typed: Parquet, JSON Lines and frames."""

import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from truecast.core.errors import InputError
from truecast.ingest.sources.header import distinct_names
from truecast.ingest.sources.part import BATCH_CELLS, HEAD_CELLS, Batch, Part, part_of, rows_in

FORM = b"truecast.form"  # in the metadata of a copy: what it was copied from
# Every key, as one may first appear in any row.
_JSON_KEYS = """
    with shapes as (select distinct json_keys(json) as keys from read_json_objects(?))
    select key from (select unnest(keys) as key, generate_subscripts(keys, 1) as place from shapes)
    group by key order by max(place), key
"""


def open_parquet(path: Path) -> Part:
    def batches(names: list[str], cells: int = BATCH_CELLS) -> Iterator[Batch]:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            yield from map(_dated, file.iter_batches(rows_in(cells, len(names)), columns=names))

    fields = pq.read_schema(path)
    schema = pa.schema(f for f in fields if _period_of(f) or not _is_opaque(f.type))
    head = next(batches(schema.names, HEAD_CELLS), schema.empty_table())
    form = (fields.metadata or {}).get(FORM, b"Parquet").decode()
    return Part(path.name, pa.table(head), batches, form)


def open_json(path: Path) -> Part:
    import duckdb

    from truecast.core.database import connect

    pattern = glob.escape(str(path.absolute()))

    @contextmanager
    def connected() -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with connect() as database:
                yield database
        except duckdb.Error as error:
            raise ValueError(error) from error

    def batches(_: list[str], cells: int = BATCH_CELLS) -> Iterator[Batch]:
        # As text, since one field may hold 7 here and "n/a" there. A folder such as store=5 must
        # not overwrite the file's own column.
        with connected() as database:
            columns = dict.fromkeys(names, "VARCHAR")
            rows = database.read_json(pattern, columns=columns, hive_partitioning=False)
            yield from rows.to_arrow_reader(rows_in(cells, len(names)))

    with connected() as database:
        names = [key for (key,) in database.execute(_JSON_KEYS, [pattern]).fetchall()]
    if not names:
        raise ValueError("it holds no objects with keys")
    return Part(path.name, pa.table(next(batches([], HEAD_CELLS), pa.table({}))), batches, "JSON")


def open_frame(frame: Any) -> Part:
    return part_of(table_of(frame), "the frame", "a frame")


def table_of(frame: Any) -> pa.Table:
    """A pandas frame or series with its index, or any frame that Arrow can take."""
    if not isinstance(frame, pd.DataFrame | pd.Series):
        try:
            return _dated(pa.table(frame))
        except TypeError, ValueError:
            kind = type(frame).__name__
            raise InputError(f"Give a pandas, polars or Arrow frame, not a {kind}.") from None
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
    return pa.table([_arrow(column) for _, column in columns], distinct_names(names))


def _arrow(column: pd.Series | pd.Index) -> pa.Array:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = pd.PeriodIndex(column).to_timestamp()
    try:
        cells = pa.array(column, from_pandas=True)
        if not _is_opaque(cells.type):
            return cells
    except pa.ArrowException, OverflowError:  # a mixture of types
        pass
    return pa.array(column.astype("string"), pa.string())


def _dated(batch: Batch) -> Batch:
    """pandas stores a Period as a count of days, weeks or months, which would pass for a date."""
    for place, field in enumerate(batch.schema):
        if freq := _period_of(field):
            counts = batch[place].cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
            periods = pd.PeriodIndex.from_ordinals(counts, freq=freq)
            batch = batch.set_column(place, field.name, _arrow(periods))
    return batch


def _period_of(field: pa.Field) -> str | None:
    """Arrow knows the type only once pandas has used it, and until then leaves it in metadata."""
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    return getattr(field.type, "freq", None)


def _is_opaque(kind: pa.DataType) -> bool:
    is_extension = isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid()
    return is_extension or pa.types.is_nested(kind) or pa.types.is_fixed_size_binary(kind)
