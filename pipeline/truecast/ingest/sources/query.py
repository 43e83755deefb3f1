"""The rows of a query, or of a table, in a database."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from truecast.core.errors import InputError
from truecast.core.files import QUICK_PARQUET
from truecast.core.urls import Url
from truecast.ingest.sources.header import distinct_names
from truecast.ingest.sources.part import read_ahead
from truecast.ingest.sources.typed import FORM
from truecast.remote.databases import Database, connected

_WATCHED = 50  # columns that a version is made from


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
        with connected(self._server) as database:
            rows = database.read(self._statement(database))
            nothing = pa.RecordBatch.from_pylist([], rows.schema)
            schema = _stored(nothing).schema.with_metadata({FORM: f"a database, {self.url.kind}"})
            coded = [field.name for field in schema if pa.types.is_dictionary(field.type)]
            summaries = [_summary(nothing, database)]
            with pq.ParquetWriter(
                self.local(folder), schema, use_dictionary=coded, **QUICK_PARQUET
            ) as file:
                for batch in read_ahead(iter(rows)):
                    file.write_batch(_stored(batch))
                    summaries.append(_summary(batch, database))
        return {measure: _combined(measure, summaries) for measure in summaries[0]}

    def version(self, like: dict[str, str] | None) -> dict[str, str]:
        """The database works out the same summary, so no row has to travel."""
        measures = list(like or ["count(*)"])
        columns = ", ".join(f"{measure} as m{k}" for k, measure in enumerate(measures))
        with connected(self._server) as database:
            summary = f"select {columns} from ({self._statement(database)}\n) q"
            (row,) = database.read(summary).read_all().to_pylist()
        return dict(zip(measures, map(str, row.values()), strict=True))

    @property
    def _server(self) -> Url:
        url = self.url
        return url.without("table").without("schema") if url.option("table") else url

    def _statement(self, database: Database) -> str:
        if table := self.url.option("table"):
            names = filter(None, [self.url.option("schema"), *table.split(".")])
            return f"select * from {'.'.join(map(database.quoted, names))}"
        if not self.sql:
            raise InputError(
                f"{self.url} is a database. Say what to read with --query, such as "
                '"select * from sales", or end the URL with ?table=sales.'
            )
        return re.sub(r";\s*(--[^\n']*\s*)*$", "", self.sql)


def _stored(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Text is coded here, while the next rows are on their way. Parquet has no intervals."""
    return pa.record_batch(
        {
            name: cells.dictionary_encode() if cells.type == pa.string() else cells
            for name, cells in zip(distinct_names(rows.schema.names), rows.columns, strict=True)
            if not pa.types.is_interval(cells.type)
        }
    )


def _summary(rows: pa.RecordBatch, database: Database) -> dict:
    """Aggregates that change as rows arrive or blanks are filled, each by its SQL."""
    summary, names = {"count(*)": len(rows)}, rows.schema.names
    for name in (name for name in names[:_WATCHED] if names.count(name) == 1):
        cells, column = rows[name], database.quoted(name)
        summary[f"count({column})"] = len(cells) - cells.null_count
        if pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type):
            summary[f"max({column})"] = pc.max(cells).as_py()
    return summary


def _combined(measure: str, summaries: list[dict]) -> str:
    found = [each[measure] for each in summaries if each[measure] is not None]
    return str(max(found, default=None) if measure.startswith("max") else sum(found))
