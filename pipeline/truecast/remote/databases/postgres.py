"""PostgreSQL through ADBC, which copies rows in binary, straight to and from Arrow."""

from contextlib import closing, suppress
from dataclasses import replace
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from adbc_driver_postgresql import dbapi

from truecast.core.urls import Url
from truecast.remote.databases.base import Database, nothing_from

PATIENCE = "10min"  # for another session's lock, while the run holds the warehouse's
# Left to itself, libpq waits hours for a server that has gone silent.
_DEFAULTS = {"connect_timeout": 30, "keepalives_idle": 60, "fallback_application_name": "truecast"}


class Postgres(Database):
    def __init__(self, url: Url, writing: bool) -> None:
        url = replace(url, scheme="postgresql").with_defaults(**_DEFAULTS)
        self._connection = dbapi.connect(str(url))
        self._cursor = self._connection.cursor()
        self.run(f"set local lock_timeout = '{PATIENCE}'")
        if not writing:
            self.run("set transaction read only")
        self._cursor.execute("select current_setting('TimeZone')")
        ((zone,),) = self._cursor.fetchall()
        self._zone = "UTC"
        with suppress(KeyError, ValueError):  # it may be an offset, or `localtime`
            self._zone = ZoneInfo(zone).key if "/" in zone and "UTC" not in zone else "UTC"

    def read(self, sql: str) -> pa.RecordBatchReader:
        self._cursor.execute(f"{sql}\n")  # the driver wraps it, even past a last comment
        rows = self._cursor.fetch_record_batch()
        empty = pa.record_batch([pa.nulls(0, field.type) for field in rows.schema], rows.schema)
        return pa.RecordBatchReader.from_batches(self._plain(empty).schema, map(self._plain, rows))

    def run(self, sql: str) -> None:
        self._cursor.execute(sql)

    def append(self, table: sa.Table, rows: pa.RecordBatchReader) -> None:
        self._cursor.adbc_ingest(table.name, rows, mode="append", db_schema_name=table.schema)

    def columns(self, table: sa.Table) -> pa.Schema:
        self._cursor.execute(self.sql(nothing_from(table)))
        return self._cursor.fetch_arrow_table().schema

    def has_schema(self, name: str) -> bool:
        """The standard's list leaves out those that the role may not use."""
        schemas = sa.table("pg_namespace", sa.column("nspname"), schema="pg_catalog")
        return len(self.select(sa.select(schemas).filter_by(nspname=name))) > 0

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        with closing(self._connection):
            self._cursor.close()

    def _plain(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """The driver gives decimals as text, money in cents and times in UTC, unlike psql."""
        columns = []
        for field, cells in zip(rows.schema, rows.columns, strict=True):
            match (field.metadata or {}).get(b"POSTGRESQL:type"):
                case b"numeric":
                    cells = cells.storage.cast(pa.float64())
                case b"citext":
                    cells = cells.storage.cast(pa.string())
                case b"money":
                    cells = pc.divide(cells, 100.0)
                case b"timestamptz":
                    cells = cells.cast(pa.timestamp("us", self._zone))
            columns.append(cells)
        return pa.record_batch(columns, rows.schema.names)
