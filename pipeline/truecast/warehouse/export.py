"""A public table with the user's own key columns, a batch of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from truecast.core import progress
from truecast.warehouse.results import Results

_LEADING = ("unique_id", "ds")


@dataclass(frozen=True)
class Export:
    table: str
    rows: int
    batches: pa.RecordBatchReader

    @classmethod
    def of(
        cls,
        results: Results,
        table: str,
        has_times: bool | None = None,
        integer_keys: Sequence[str] = (),
    ) -> Export:
        """Unless `has_times` says, a date keeps its time of day only where some row needs it."""
        results.require(table)
        count = results.rows(f"select count(*) as rows from {table}")[0].rows
        kinds = {row.column_name: row.column_type for row in results.rows(f"describe {table}")}
        keys = _keys(results, [*kinds, "run_id"], integer_keys) if "unique_id" in kinds else None
        columns = ", ".join(_columns(results, table, kinds, has_times))
        batches = results.batches(f"select {columns} from {table}")
        return cls(table, count, _with_keys(batches, keys) if keys else batches)

    def flat(self, change: Callable[[pa.RecordBatch], pa.RecordBatch]) -> pa.RecordBatchReader:
        """Each batch with its lists as text, and then changed."""

        def flattened(rows: pa.RecordBatch) -> pa.RecordBatch:
            return change(pa.record_batch([*map(_as_cells, rows.columns)], rows.schema.names))

        schema = flattened(pa.RecordBatch.from_pylist([], self.batches.schema)).schema
        batches = progress.track(self.batches, self.rows, len)
        return pa.RecordBatchReader.from_batches(schema, map(flattened, batches))


def _columns(
    results: Results, table: str, kinds: dict[str, str], has_times: bool | None
) -> Iterator[str]:
    """The series and the date come first."""
    for name in sorted(kinds, key=lambda name: name not in _LEADING):
        kind = kinds[name]
        timed = f'from {table} where "{name}" != "{name}"::date'
        if kind == "TIMESTAMP" and not (results.first(timed) if has_times is None else has_times):
            yield f'"{name}"::date as "{name}"'
        elif not kind.startswith("MAP"):  # `series.keys`, which gets columns of its own
            yield f'"{name}"'


def _as_cells(values: pa.Array) -> pa.Array:
    return pc.binary_join(values, ", ") if pa.types.is_list(values.type) else values


def _keys(results: Results, taken: list[str], integers: Sequence[str]) -> pa.Table | None:
    """Each series' id, and then its keys, unless the id is its only key."""
    first = results.first("select map_keys(keys) as names from series")
    names = first.names if first else None
    if not names or names == ["unique_id"]:
        return None
    values = ", ".join(
        "nullif(keys[?], '')::bigint" if name in integers else "keys[?]" for name in names
    )
    labels = [f"{name} (key)" if name.lower() in taken else name for name in names]
    keys = results.table(f"select unique_id, {values} from series", *names)
    return keys.rename_columns(["unique_id", *labels]).combine_chunks()


def _with_keys(batches: pa.RecordBatchReader, keys: pa.Table) -> pa.RecordBatchReader:
    """A join in SQL would lose the rows' order, or need them all in hand to sort them again."""
    index, keys = pd.Index(keys["unique_id"].to_numpy()), keys.drop_columns("unique_id")
    schema = pa.schema([*keys.schema, *batches.schema])

    def joined(batch: pa.RecordBatch) -> pa.RecordBatch:
        ids = batch["unique_id"].dictionary_encode()
        places = index.get_indexer(ids.dictionary.to_numpy(zero_copy_only=False))
        own = keys.take(pa.array(places, mask=places < 0).take(ids.indices))
        columns = [*(key.combine_chunks() for key in own.columns), *batch.columns]
        return pa.record_batch(columns, schema=schema)

    return pa.RecordBatchReader.from_batches(schema, map(joined, batches))
