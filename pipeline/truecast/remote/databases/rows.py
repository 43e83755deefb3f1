"""Any other database that SQLAlchemy has a driver for. Those give Python rows, not Arrow."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from truecast.core.errors import InputError
from truecast.core.urls import Url
from truecast.remote.databases.base import Database, file_of

_BATCH = 50_000
_TYPES = {sa.Integer: pa.int64(), sa.Date: pa.date32()}  # those that would change a value unasked
_DRIVERS = {"mysql": "mysql+pymysql", "mariadb": "mariadb+pymysql"}


class RowDatabase(Database):
    def __init__(self, url: Url, writing: bool) -> None:
        address, options = _address(url), {}
        if url.kind == "sqlite":
            address = address.set(database=str(file_of(url, writing)))
        if address.get_driver_name() == "pymysql":  # it has no chain of its own
            address = address.set(password=address.password or os.environ.get("MYSQL_PWD"))
            options = {"read_default_file": "~/.my.cnf"}
        engine = sa.create_engine(address, poolclass=sa.NullPool, connect_args=options)
        self._connection = engine.connect()
        self.dialect = engine.dialect
        if url.kind == "sqlite":  # Python's driver would begin only at the first insert
            self.run("begin immediate" if writing else "pragma query_only = on")

    @classmethod
    def require_driver(cls, url: Url) -> None:
        try:
            _address(url.public).get_dialect().import_dbapi()
        except sa.exc.ArgumentError, ValueError:
            raise InputError(
                f"{url.public} is not a URL that truecast knows. It takes s3://, gs://, az://, "
                "postgresql://, mysql://, sqlite:/// and duckdb:///, and any other database once "
                "its SQLAlchemy dialect is installed."
            ) from None

    def read(self, sql: str) -> pa.RecordBatchReader:
        return self._table(self._send(sql, stream_results=True)).to_reader()

    def run(self, sql: str) -> None:
        self._send(sql)

    def select(self, statement: Any) -> pa.Table:
        return self._table(self._connection.execute(statement))

    def execute(self, statement: Any) -> None:
        self._connection.execute(statement)

    def append(self, table: sa.Table, rows: pa.RecordBatchReader) -> None:
        # Few of them keep a zone, and a local clock repeats an hour each autumn.
        naive = [
            f.with_type(pa.timestamp("us")) if hasattr(f.type, "tz") else f for f in rows.schema
        ]
        for batch in rows.cast(pa.schema(naive)):
            for first in range(0, len(batch), _BATCH):
                self._connection.execute(table.insert(), batch.slice(first, _BATCH).to_pylist())

    def columns(self, table: sa.Table) -> pa.Schema:
        def arrow_type(kind: sa.types.TypeEngine) -> pa.DataType:
            return next((x for sql, x in _TYPES.items() if isinstance(kind, sql)), pa.null())

        found = sa.inspect(self._connection).get_columns(table.name, table.schema)
        return pa.schema({column["name"]: arrow_type(column["type"]) for column in found})

    def has_schema(self, name: str) -> bool:
        return sa.inspect(self._connection).has_schema(name)

    def has_table(self, name: str, schema: str | None) -> bool:
        return sa.inspect(self._connection).has_table(name, schema)

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()

    def _send(self, sql: str, **options: Any) -> sa.CursorResult:
        return self._connection.exec_driver_sql(sql, None, options | {"no_parameters": True})

    def _table(self, result: sa.CursorResult) -> pa.Table:
        """A column's type shows only in its values, so all are read before it is settled."""
        names = list(result.keys())
        chunks = [[*map(_array, zip(*rows, strict=True))] for rows in result.partitions(_BATCH)]
        columns = zip(*chunks, strict=True) if chunks else [[pa.nulls(0)]] * len(names)
        return pa.table([*map(_column, columns)], names)


def _address(url: Url) -> sa.URL:
    return sa.make_url(str(replace(url, scheme=_DRIVERS.get(url.scheme, url.scheme))))


def _array(cells: Sequence[Any]) -> pa.Array:
    try:
        array = pa.array(cells)
    except pa.ArrowException, OverflowError:  # SQLite lets a column mix numbers and text
        return pa.array([None if cell is None else str(cell) for cell in cells])
    return array.cast(pa.float64()) if pa.types.is_decimal(array.type) else array


def _column(chunks: Sequence[pa.Array]) -> pa.ChunkedArray:
    schemas = [pa.schema({"": chunk.type}) for chunk in chunks]
    try:
        (kind,) = pa.unify_schemas(schemas, promote_options="permissive").types
    except pa.ArrowException:
        kind = pa.string()
    return pa.chunked_array([chunk.cast(kind) for chunk in chunks])
