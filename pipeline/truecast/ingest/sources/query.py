"""The rows of a query, or of a table, in a database."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from truecast.core.errors import InputError
from truecast.core.urls import Url
from truecast.ingest.sources.header import distinct_names
from truecast.ingest.sources.typed import FORM
from truecast.remote.databases import Database, connected

_WATCHED = 50  # columns that a version is made from
_QUICK = {"compression": "none", "write_statistics": False}


@dataclass(frozen=True)
class Query:
    url: Url
    sql: str | None

    def local(self, folder: Path) -> str:
        """Messages call a file by its name."""
        table = re.sub(r"[^\w.-]", "_", self.url.option("table") or "")[:50]
        return str(folder / (f"the table {table}" if table else "the query"))

    def fetch(self, folder: Path) -> dict[str, str]:
        folder.mkdir(parents=True, exist_ok=True)
        with connected(self.url.without("table")) as database:
            rows = database.read(self._statement(database))
            names = enumerate(distinct_names(rows.schema.names))
            kept = {name: k for k, name in names if not pa.types.is_interval(rows.schema[k].type)}
            types = {name: rows.schema[k].type for name, k in kept.items()}
            schema = pa.schema(types, {FORM: f"a database, {self.url.kind}"})
            summaries = [_summary(pa.RecordBatch.from_pylist([], rows.schema), database)]
            with pq.ParquetWriter(self.local(folder), schema, **_QUICK) as writer:
                for batch in rows:
                    writer.write_batch(batch.select([*kept.values()]).rename_columns([*kept]))
                    summaries.append(_summary(batch, database))
        return {
            measure: str((max if measure.startswith("max") else sum)(found) if found else None)
            for measure in summaries[0]
            for found in [[each[measure] for each in summaries if each[measure] is not None]]
        }

    def version(self, like: dict[str, str] | None) -> dict[str, str]:
        """The database works out the same summary, so no row has to travel."""
        measures = list(like or ["count(*)"])
        columns = ", ".join(f"{measure} as m{k}" for k, measure in enumerate(measures))
        with connected(self.url.without("table")) as database:
            summary = f"select {columns} from ({self._statement(database)}\n) q"
            (row,) = database.read(summary).read_all().to_pylist()
        return dict(zip(measures, map(str, row.values()), strict=True))

    def _statement(self, database: Database) -> str:
        if table := self.url.option("table"):
            return f"select * from {'.'.join(map(database.quoted, table.split('.')))}"
        if not self.sql:
            raise InputError(
                f"{self.url} is a database. Say what to read with --query, such as "
                '"select * from sales", or end the URL with ?table=sales.'
            )
        return re.sub(r";\s*(--[^\n']*\s*)*$", "", self.sql)


def _summary(rows: pa.RecordBatch, database: Database) -> dict:
    """Aggregates that change as rows arrive or blanks are filled, each by its SQL."""
    summary, names = {"count(*)": len(rows)}, rows.schema.names
    for name in (name for name in names[:_WATCHED] if names.count(name) == 1):
        cells, column = rows[name], database.quoted(name)
        summary[f"count({column})"] = len(cells) - cells.null_count
        if pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type):
            summary[f"max({column})"] = pc.max(cells).as_py()
    return summary
