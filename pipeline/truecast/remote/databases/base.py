"""What sources and sinks ask of any database. SQLAlchemy writes the SQL, and rows go as Arrow."""

from abc import ABC, abstractmethod
from pathlib import Path

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from truecast.core.errors import InputError
from truecast.core.urls import Url

_TABLES = sa.table(
    "tables", *map(sa.column, ["table_schema", "table_name"]), schema="information_schema"
)
_SCHEMAS = sa.table("schemata", sa.column("schema_name"), schema="information_schema")


class Database(ABC):
    dialect: sa.Dialect = postgresql.base.PGDialect(paramstyle="named")

    @abstractmethod
    def __init__(self, url: Url, writing: bool) -> None: ...

    @classmethod  # noqa: B027
    def require_driver(cls, url: Url) -> None:
        """For one that its module does not import."""

    @abstractmethod
    def read(self, sql: str) -> pa.RecordBatchReader: ...

    @abstractmethod
    def run(self, sql: str) -> None: ...

    @abstractmethod
    def append(self, table: sa.Table, rows: pa.RecordBatchReader) -> None: ...

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def quoted(self, name: str) -> str:
        return self.dialect.identifier_preparer.quote(name)

    def sql(self, statement: sa.ClauseElement) -> str:
        return str(statement.compile(dialect=self.dialect, compile_kwargs={"literal_binds": True}))

    def select(self, statement: sa.ClauseElement) -> pa.Table:
        return self.read(self.sql(statement)).read_all()

    def execute(self, statement: sa.ClauseElement) -> None:
        self.run(self.sql(statement))

    def columns(self, table: sa.Table) -> pa.Schema:
        """As the table has them. A type that the driver cannot tell is null."""
        return self.select(nothing_from(table)).schema

    def has_schema(self, name: str) -> bool:
        return len(self.select(sa.select(_SCHEMAS).filter_by(schema_name=name))) > 0

    def has_table(self, name: str, schema: str | None) -> bool:
        """Or a view of that name."""
        place = schema or sa.func.current_schema()
        return (
            len(self.select(sa.select(_TABLES).filter_by(table_name=name, table_schema=place))) > 0
        )


def nothing_from(table: sa.Table) -> sa.Select:
    return sa.select(sa.text("*")).select_from(table).where(sa.false())


def file_of(url: Url, writing: bool) -> Path:
    """Opening one that is missing would make it."""
    path = Path(url.file).expanduser()
    if not writing and not path.is_file():
        raise InputError(f"There is no file at {path}.")
    return path
