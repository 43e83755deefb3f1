"""One run's DuckDB file. It is written once, sealed, and never changed after that."""

import fcntl
import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from truecast.core import progress
from truecast.core.database import connect, limit
from truecast.warehouse.record import EVERY_RUN, PUBLISHED_SCHEMA, Record

DATABASE = "truecast.duckdb"
_HEADERS = 3 * 4096  # DuckDB rewrites one of its headers whenever it commits to the file
_BATCH = 250_000
_KEPT = {
    "published": f"""
        select {", ".join(PUBLISHED_SCHEMA.names)}
        from (select ? as run_id, * from forecasts)
        join (select unique_id, scale, is_count from series) using (unique_id)
    """,
    "promised": "select ? as run_id, * from promises",
}


@dataclass(frozen=True)
class Build:
    folder: Path

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    @property
    def log(self) -> Path:
        """Where DuckDB keeps the changes that it has yet to write into the file."""
        return self.folder / f"{DATABASE}.wal"

    def rows(self, query: str) -> list[dict[str, Any]]:
        with connect(self.database, read_only=True) as connection:
            return connection.sql(query).to_arrow_table().to_pylist()

    @property
    def is_whole(self) -> bool:
        """Whether dbt has made every table, after which the file has no views of the record."""
        sources = "from duckdb_schemas() where schema_name = 'record'"
        return self.database.exists() and not self.rows(sources)

    def drift(self) -> list[dict[str, Any]]:
        return self.rows("from drift order by all")

    def row_counts(self) -> dict[str, int]:
        query = "select table_name, estimated_size from duckdb_tables() where schema_name = 'main'"
        return {row["table_name"]: row["estimated_size"] for row in self.rows(query)}

    def copy_from(self, other: Build) -> None:
        self.folder.mkdir(parents=True)
        shutil.copyfile(other.database, self.database)

    def take(self, file: Path, originals: list[Build]) -> None:
        """Move in a copy of a build. It counts as written to unless it is as one was sealed."""
        seals = {build._seal.read_text() for build in originals if build.is_sealed}
        self.folder.mkdir(parents=True)
        self._seal.write_text(_digest(file) if _digest(file) in seals else "unknown")
        file.rename(self.database)

    def keep_forecasts(self, record: Record) -> None:
        """Add the forecasts to the record, with what the backtest promised of them."""
        run_id = self.folder.name
        with connect(self.database, read_only=True) as connection:
            limit(connection)
            (count,) = connection.table("forecasts").count("*").fetchall()[0]
            for table, query in _KEPT.items():
                rows = connection.sql(query, params=[run_id]).to_arrow_reader(_BATCH)
                batches = progress.track(rows, count, len)
                record.write(table, run_id, pa.RecordBatchReader.from_batches(rows.schema, batches))

    def seal(self, record: Record) -> None:
        """Bring in the run's last words, which come after dbt, and note how the file then is."""
        with connect(self.database) as connection:
            for table in EVERY_RUN:
                order = "order by started_at" if table == "runs" else ""
                connection.register("recorded", record.read(table))
                connection.execute(f"delete from {table}")
                connection.execute(f"insert into {table} by name from recorded {order}")
            connection.execute("alter table runs add column if not exists is_replay boolean")
            connection.execute("update runs set is_replay = (settings ->> 'as_of') is not null")
            # Older records say that a check which did not run has passed.
            connection.execute(
                "update quality_checks set passed = null where message ^@ 'Not run:'"
            )
            connection.execute("checkpoint")  # closing would hide a failure to do so
        self._seal.write_text(_digest(self.database))

    @property
    def is_sealed(self) -> bool:
        return self._seal.exists() and self.database.exists()

    @property
    def is_written_to(self) -> bool:
        """Whether a user has changed the file since it was sealed."""
        if not self.is_sealed:
            return False
        return self.log.exists() or self._seal.read_text() not in ("", _digest(self.database))

    @property
    def is_open_for_writing(self) -> bool:
        if not self.database.exists():
            return False
        with self.database.open("rb") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)  # the lock that DuckDB takes
            except BlockingIOError, PermissionError:
                return True
        return False

    @property
    def is_users(self) -> bool:
        """Whether it holds a user's work, or is about to."""
        return self.is_open_for_writing or self.is_written_to

    @property
    def _seal(self) -> Path:
        return self.folder / "seal"


def _digest(database: Path) -> str:
    with database.open("rb") as file:
        return hashlib.sha256(file.read(_HEADERS)).hexdigest()
