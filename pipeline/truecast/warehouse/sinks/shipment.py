"""What goes to a sink, and the mark by which a later run knows it for its own."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.errors import InputError
from truecast.core.files import load_pickle
from truecast.warehouse.export import Export, require_table
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results

USUAL = ("forecasts", "totals", "plan", "orders", "exceptions")
_HAS_TIMES = r"minute|hourly|, at \d"  # in the words of a frequency


@dataclass
class Shipment:
    warehouse: Warehouse
    results: Results
    chosen: list[str]

    def __post_init__(self) -> None:
        if self.results.run is None or json.loads(self.results.run.settings).get("as_of"):
            raise InputError(
                "Only a replay or a stopped run is published, and neither goes to a sink."
            )
        self.run = self.results.run
        for table in self.chosen:
            require_table(self.results, table)

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(self.chosen)) or [*filter(self.results.has, USUAL)]

    def is_wanted(self, table: str) -> bool:
        """One that is not is still emptied where an earlier run wrote it."""
        return bool(self.chosen or table == USUAL[0] or self.results.first(f"from {table}"))

    def count(self, table: str) -> int:
        return self.results.rows(f"select count(*) as rows from {table}")[0].rows

    @cached_property
    def mark(self) -> dict[str, str]:
        query = json.loads(self.run.settings).get("query")
        source = hashlib.sha256(f"{self.run.source} {query}".encode()).hexdigest()[:16]
        return {"run_id": self.run.run_id, "warehouse": str(self.warehouse.root), "source": source}

    def require_own(self, name: str, mark: dict[str, str] | None, remedy: str) -> None:
        """A warehouse may be moved or begun again, and still follows the same data."""
        if mark is None:
            raise InputError(f"{name} is not truecast's, so it stays as it is. {remedy}")
        is_known = self.warehouse.record.path("runs", mark["run_id"]).exists()
        if not is_known and all(mark[key] != self.mark[key] for key in ("warehouse", "source")):
            raise InputError(f"{name} holds the results of {mark['warehouse']}. {remedy}")

    def rows(self, table: str) -> pa.RecordBatchReader:
        """With `run_id`, and with the same types in every run."""
        has_times = bool(re.search(_HAS_TIMES, self.results.frequency))
        integers = load_pickle(self.warehouse.integer_keys(self.run.fingerprint)) or []
        batches = Export.of(self.results, table, has_times, integers).batches

        def shipped(batch: pa.RecordBatch) -> pa.RecordBatch:
            columns = dict(zip(batch.schema.names, map(_flat, batch.columns), strict=True))
            run_ids = {"run_id": pa.repeat(self.run.run_id, len(batch))}
            return pa.record_batch(run_ids | columns)

        schema = shipped(pa.RecordBatch.from_pylist([], batches.schema)).schema
        return pa.RecordBatchReader.from_batches(schema, map(shipped, batches))


def _flat(cells: pa.Array) -> pa.Array:
    return pc.binary_join(cells, ", ") if pa.types.is_list(cells.type) else cells
