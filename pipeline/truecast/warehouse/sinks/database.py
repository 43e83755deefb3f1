"""A database as a sink. Rows are replaced in place, so that views and grants survive."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import pyarrow as pa
import sqlalchemy as sa

from truecast.core import progress
from truecast.core.urls import Url
from truecast.remote.databases import Database, connected
from truecast.warehouse.sinks.shipment import Mark, Shipment

LEDGER = "truecast_tables"  # which tables are truecast's, and which run each holds
_OPTIONS: dict[str, Any] = {"mysql_charset": "utf8mb4", "mariadb_charset": "utf8mb4"}
_TYPES: dict[pa.DataType, sa.types.TypeEngine] = {
    pa.string(): sa.Text(),
    pa.bool_(): sa.Boolean(),
    pa.int32(): sa.Integer(),
    pa.int64(): sa.BigInteger(),
    pa.float64(): sa.Double(),
    pa.date32(): sa.Date(),
}


def write_tables(sink: str, shipment: Shipment) -> list[str]:
    url = Url.of(sink)
    with connected(url.without("schema"), writing=True) as database:
        schema = _Schema(database, url.option("schema"))
        names = shipment.tables(schema.mark, f"The table {{}} in {url}")
        # MySQL commits whenever a table is made or altered, so all of that comes before any row.
        for name in names:
            if not schema.has(name):
                schema.record(name, shipment.mark)
            schema.fit(name, shipment.rows(name).schema)
        for name in progress.in_turn(names, shipment.count):
            schema.record(name, shipment.mark)
            schema.replace(name, shipment.rows(name))
        database.commit()
    return names


class _Schema:
    def __init__(self, database: Database, name: str | None) -> None:
        self.database, self.name = database, name
        if name and not database.has_schema(name):
            database.execute(sa.schema.CreateSchema(name))
        columns = ("table_name", "run_id", "warehouse", "source", "written_at")
        self.ledger = self._table(LEDGER, pa.schema(dict.fromkeys(columns, pa.string())))
        if not self.has(LEDGER):
            database.execute(sa.schema.CreateTable(self.ledger))

    def has(self, table: str) -> bool:
        return self.database.has_table(table, self.name)

    def mark(self, table: str) -> Mark | None:
        """Someone may have put their own table in the place of ours, or added rows to it."""
        if not self.has(table):
            return None
        listed = self.database.select(sa.select(self.ledger).filter_by(table_name=table))
        if not len(listed) or "run_id" not in self._columns(table).names:
            return {}
        mark = listed.to_pylist()[0]
        run_id = self._table(table, pa.schema({"run_id": pa.string()})).c.run_id
        others = sa.select(run_id).where(run_id.is_distinct_from(mark["run_id"])).limit(1)
        return {} if len(self.database.select(others)) else mark

    def record(self, table: str, mark: Mark) -> None:
        now = datetime.now(UTC).isoformat(" ", "seconds")
        self.database.execute(self.ledger.delete().filter_by(table_name=table))
        self.database.execute(self.ledger.insert().values(table_name=table, written_at=now, **mark))

    def fit(self, table: str, columns: pa.Schema) -> None:
        """Columns are only ever added, as a view may need any."""
        wanted, database = self._table(table, columns), self.database
        if not self.has(table):
            database.execute(sa.schema.CreateTable(wanted))
            return
        present = {name.lower() for name in self._columns(table).names}
        target = database.dialect.identifier_preparer.format_table(wanted)
        for column in (wanted.c[name] for name in columns.names if name.lower() not in present):
            database.run(f"alter table {target} add {database.sql(sa.schema.CreateColumn(column))}")

    def replace(self, table: str, rows: pa.RecordBatchReader) -> None:
        """Truncating would hold readers up, or show them an empty table."""
        present = {field.name.lower(): field for field in self._columns(table)}
        theirs = (present[field.name.lower()] for field in rows.schema)
        schema = pa.schema(
            field.with_type(ours) if pa.types.is_null(field.type) else field
            for field, ours in zip(theirs, rows.schema.types, strict=True)
        )
        target = self._table(table, schema)
        misfits = [field.name for field in schema if isinstance(field.type, pa.OpaqueType)]

        def batches() -> Iterator[pa.RecordBatch]:
            """An error raised here would come back garbled by the driver."""
            for batch in rows:
                columns = [*map(_exactly, batch.columns, schema.types, strict=True)]
                misfits.extend(n for n, x in zip(schema.names, columns, strict=True) if x is None)
                if misfits:
                    return
                yield pa.record_batch(columns, schema)

        self.database.execute(target.delete())
        if not misfits:
            self.database.append(target, pa.RecordBatchReader.from_batches(schema, batches()))
        if misfits:
            raise ValueError(
                f"The column {misfits[0]} of {table} has a type that would change its values. Drop "
                "that column, and it is made again. To change a type, use a view"
            )

    def _columns(self, table: str) -> pa.Schema:
        return self.database.columns(self._table(table, pa.schema([])))

    def _table(self, name: str, columns: pa.Schema) -> sa.Table:
        own = (sa.Column(field.name, _sql_type(field.type), quote=True) for field in columns)
        return sa.Table(name, sa.MetaData(), *own, schema=self.name, quote=True, **_OPTIONS)


def _sql_type(kind: pa.DataType) -> sa.types.TypeEngine:
    if pa.types.is_timestamp(kind):
        return sa.DateTime(timezone=bool(kind.tz))
    return _TYPES.get(kind, sa.Text())


def _exactly(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """As another type, unless that would turn `007` into 7, or drop a time of day."""
    if cells.type == kind:
        return cells
    with suppress(pa.ArrowException, ValueError):
        if kind == pa.uuid():
            coded = cells.dictionary_encode()
            ids = [UUID(text).bytes for text in coded.dictionary.to_pylist()]
            return pa.array(ids, kind).take(coded.indices)
        if (cast := cells.cast(kind)).cast(cells.type).equals(cells):
            return cast
    return None
