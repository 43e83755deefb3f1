"""A DuckDB file."""

import pyarrow as pa
import sqlalchemy as sa

from truecast.core.database import connect
from truecast.core.urls import Url
from truecast.remote.databases.base import Database, file_of


class Duck(Database):
    def __init__(self, url: Url, writing: bool) -> None:
        self._connection = connect(file_of(url, writing), read_only=not writing)
        self._connection.begin()

    def quoted(self, name: str) -> str:
        """It reserves words that PostgreSQL does not, and ignores case even in quotes."""
        return self.dialect.identifier_preparer.quote_identifier(name)

    def read(self, sql: str) -> pa.RecordBatchReader:
        if (rows := self._connection.sql(sql)) is None:
            raise ValueError("The query selects no rows")
        return rows.to_arrow_reader()

    def run(self, sql: str) -> None:
        self._connection.execute(sql)

    def append(self, table: sa.Table, rows: pa.RecordBatchReader) -> None:
        self._connection.register("truecast_rows", rows)
        name = self.dialect.identifier_preparer.format_table(table)
        self.run(f"insert into {name} by name from truecast_rows")

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()
