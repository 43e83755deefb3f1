"""Reading a build for people: rows by name, with dates in the data's own time zone."""

from types import SimpleNamespace
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.database import megabytes_allowed
from truecast.core.errors import InputError
from truecast.core.fallbacks import fallback_notes
from truecast.core.wording import quoted

Row = SimpleNamespace
_BATCH = 250_000
_MEGABYTES = 1000
_FALLBACKS = """
    select model, unique_id, reason from fallbacks join series using (unique_id)
    where cutoff = last_ds and unique_id = coalesce(?, unique_id)
"""


def column(rows: list[Row], name: str) -> list[Any]:
    return [getattr(row, name) for row in rows]


class Results:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        # Without a limit, it keeps every block that it has read.
        connection.execute(f"set memory_limit = '{min(_MEGABYTES, megabytes_allowed())}MB'")
        self._zone = "UTC"
        # The run that the result tables show. None has finished if the first was stopped.
        self.run = self.first("from runs where status = 'succeeded' order by started_at desc")
        self.frequency: str = self.run.frequency if self.run else ""
        # DuckDB keeps no zone with a date, but `Calendar.__str__` ends the frequency with it.
        self._zone = self.frequency.partition(", in ")[2] or "UTC"

    def batches(self, query: str, *parameters: Any) -> pa.RecordBatchReader:
        """Arrow gives the dates their zone, as DuckDB takes no offset such as +05:30 for one."""
        batches = self.connection.sql(query, params=parameters).to_arrow_reader(_BATCH)
        zoned = pa.timestamp("us", self._zone)
        fields = [f.with_type(zoned) if getattr(f.type, "tz", None) else f for f in batches.schema]
        return batches.cast(pa.schema(fields))

    def table(self, query: str, *parameters: Any) -> pa.Table:
        """A column named `date` is for charts, and holds what a clock on the wall showed."""
        table = self.batches(query, *parameters).read_all()
        place = table.schema.get_field_index("date")
        if place >= 0 and getattr(table[place].type, "tz", None):
            table = table.set_column(place, "date", pc.local_timestamp(table[place]))
        return table

    def rows(self, query: str, *parameters: Any) -> list[Row]:
        return [Row(**row) for row in self.table(query, *parameters).to_pylist()]

    def tables(self) -> list[str]:
        return column(self.rows("show tables"), "name")

    def has(self, table: str) -> bool:
        """A build by an earlier release lacks the newer tables."""
        return table in self.tables()

    def require(self, table: str) -> None:
        if table not in (tables := self.tables()):
            raise InputError(f"There is no table {quoted(table)}. Choose from {', '.join(tables)}.")

    def fallback_notes(self, unique_id: str | None = None) -> list[str]:
        """On the published forecasts, or on one series', that are not the named model's own."""
        rows = self.table(_FALLBACKS, unique_id)
        return list(fallback_notes(rows, 1 if unique_id else self.run.series)) if self.run else []

    def first(self, query: str, *parameters: Any) -> Row | None:
        return next(iter(self.rows(f"{query} limit 1", *parameters)), None)
