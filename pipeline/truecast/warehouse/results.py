"""Reading a build for people: rows by name, with dates in the data's own time zone."""

from types import SimpleNamespace
from typing import Any

import duckdb
import pyarrow as pa

Row = SimpleNamespace


def column(rows: list[Row], name: str) -> list[Any]:
    return [getattr(row, name) for row in rows]


class Results:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        connection.execute("set memory_limit = '1GB'")  # or it keeps every block that it has read
        # The run that the result tables show. None has finished if the first was stopped.
        self.run = self.first("from runs where status = 'succeeded' order by started_at desc")
        self.frequency: str = self.run.frequency if self.run else ""
        # DuckDB keeps no zone with a date, but `Calendar.__str__` ends the frequency with it.
        zone = self.frequency.partition(", in ")[2]
        connection.execute("set TimeZone = ?", [zone or "UTC"])

    def table(self, query: str, *parameters: Any) -> pa.Table:
        return self.connection.sql(query, params=parameters).to_arrow_table()

    def rows(self, query: str, *parameters: Any) -> list[Row]:
        return [Row(**row) for row in self.table(query, *parameters).to_pylist()]

    def first(self, query: str, *parameters: Any) -> Row | None:
        return next(iter(self.rows(f"{query} limit 1", *parameters)), None)
