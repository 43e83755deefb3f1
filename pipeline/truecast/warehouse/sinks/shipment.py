"""What goes to a sink, and the mark by which a later run knows it for its own."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.files import load_pickle
from truecast.warehouse.export import Export
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results

Mark = dict[str, str]  # empty on what truecast did not write
USUAL = ("forecasts", "totals", "plan", "orders", "exceptions")
_NAME_THE_DATA = ("file", "query", "sheet", "id", "time", "value", "freq", "combine")
_HAS_TIMES = r"minute|hourly|, at \d"  # in the words of a frequency


@dataclass
class Shipment:
    warehouse: Warehouse
    results: Results
    chosen: list[str]

    def __post_init__(self) -> None:
        if self.results.run is None or json.loads(self.results.run.settings).get("as_of"):
            raise InputError("No real run has succeeded yet, and a replay goes to no sink.")
        self.run, self.count = self.results.run, cache(self._count)
        for table in self.chosen:
            self.results.require(table)

    def tables(self, marks: Callable[[str], Mark | None], place: str) -> list[str]:
        """Those to write, given the mark on what the sink has of each name, if it has anything.

        A usual one with no rows is only emptied, where an earlier run wrote it.
        """
        names = []
        for name in dict.fromkeys(self.chosen or filter(self.results.has, USUAL)):
            mark = marks(name)
            is_wanted = self.chosen or name == USUAL[0] or self.results.first(f"from {name}")
            if is_wanted and mark is not None and not self._owns(mark):
                whose = f"holds the results of {mark['warehouse']}" if mark else "is not truecast's"
                raise InputError(
                    f"{place.replace('{}', name, 1)} {whose}, so nothing was written. Rename it, "
                    "leave it out of --sink-tables, or choose another schema or folder."
                )
            names += [name] * bool(is_wanted or (mark and self._owns(mark)))
        return names

    def _count(self, table: str) -> int:
        return self.results.rows(f"select count(*) as rows from {table}")[0].rows

    @cached_property
    def mark(self) -> Mark:
        said = [*map(json.loads(self.run.settings).get, _NAME_THE_DATA)]
        source = hashlib.sha256(repr(said).encode()).hexdigest()[:16]
        return {"run_id": self.run.run_id, "warehouse": str(self.warehouse.root), "source": source}

    def rows(self, table: str) -> pa.RecordBatchReader:
        """With `run_id`, and with the same types in every run."""
        has_times = bool(re.search(_HAS_TIMES, self.results.frequency))
        integers = load_pickle(self.warehouse.integer_keys(self.run.fingerprint)) or []

        def with_run_id(rows: pa.RecordBatch) -> pa.RecordBatch:
            own = dict(zip(rows.schema.names, rows.columns, strict=True))
            return pa.record_batch({"run_id": pa.repeat(self.run.run_id, len(rows))} | own)

        return Export.of(self.results, table, has_times, integers).flat(with_run_id)

    def _owns(self, mark: Mark) -> bool:
        """A warehouse may be moved or begun again, and still follows the same data."""
        is_same = any(mark.get(key) == self.mark[key] for key in ("warehouse", "source"))
        return is_same or self.warehouse.record.path("runs", mark.get("run_id", "")).exists()
