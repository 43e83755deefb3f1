"""A database as a sink. Rows are replaced in place, so that views and grants survive."""

from datetime import UTC, datetime

import pyarrow as pa
import sqlalchemy as sa

from truecast.core.urls import Url
from truecast.remote.databases import Database, connected
from truecast.warehouse.sinks.shipment import Shipment

LEDGER = "truecast_tables"  # which tables are truecast's, and which run each holds
_REMEDY = "Rename it, or end the sink's URL with ?schema=NAME."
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
        marks = schema.marks()
        present = [name for name in shipment.tables if schema.has(name)]
        for name in present:
            mark = marks[name] if name in marks and schema.holds(name, marks[name]) else None
            shipment.require_own(f"The table {name} in {url}", mark, _REMEDY)
        names = [name for name in shipment.tables if name in present or shipment.is_wanted(name)]
        # MySQL commits whenever a table is made or altered, so all of that comes before any row.
        for name in names:
            if name not in present:
                schema.record(name, shipment.mark)
            schema.fit(name, shipment.rows(name).schema)
        for name in names:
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

    def marks(self) -> dict[str, dict[str, str]]:
        rows = self.database.select(sa.select(self.ledger)).to_pylist()
        return {row["table_name"]: row for row in rows}

    def record(self, table: str, mark: dict[str, str]) -> None:
        now = datetime.now(UTC).isoformat(" ", "seconds")
        self.database.execute(self.ledger.delete().filter_by(table_name=table))
        self.database.execute(self.ledger.insert().values(table_name=table, written_at=now, **mark))

    def holds(self, table: str, mark: dict[str, str]) -> bool:
        """Whether it has only that run's rows. Someone may have put their own in its place."""
        if "run_id" not in (columns := self._columns(table)).names:
            return False
        run_id = self._table(table, pa.schema([columns.field("run_id")])).c.run_id
        others = sa.cast(run_id, sa.String).is_distinct_from(mark["run_id"])
        return not len(self.database.select(sa.select(run_id).where(others).limit(1)))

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
        fields = [present[field.name.lower()] for field in rows.schema]
        fields = [
            ours.with_name(theirs.name) if pa.types.is_null(theirs.type) else theirs
            for ours, theirs in zip(rows.schema, fields, strict=True)
        ]
        schema = pa.schema(fields)
        batches = (batch.rename_columns(schema.names).cast(schema) for batch in rows)
        target = self._table(table, schema)
        self.database.execute(target.delete())
        self.database.append(target, pa.RecordBatchReader.from_batches(schema, batches))

    def _columns(self, table: str) -> pa.Schema:
        """Their types are null where the driver tells those only by the values."""
        everything = sa.select(sa.text("*")).select_from(self._table(table, pa.schema([])))
        return self.database.select(everything.where(sa.false())).schema

    def _table(self, name: str, columns: pa.Schema) -> sa.Table:
        own = (sa.Column(field.name, _sql_type(field.type), quote=True) for field in columns)
        return sa.Table(name, sa.MetaData(), *own, schema=self.name, quote=True)


def _sql_type(kind: pa.DataType) -> sa.types.TypeEngine:
    if pa.types.is_timestamp(kind):
        return sa.DateTime(timezone=bool(kind.tz))
    return _TYPES.get(kind, sa.Text())
