"""How DuckDB is opened, and how much of the machine or the container it may use."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from truecast.core.errors import InputError

MAX_THREADS = 8
MEGABYTES_A_THREAD = 750  # past this, DuckDB spills to a folder beside the database
CONFIG: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",  # so that any DuckDB 1.x client opens the file
    "autoinstall_known_extensions": False,
}


def connect(database: Path | str = "", read_only: bool = False) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(database, read_only, CONFIG)
    with suppress(duckdb.InvalidInputException):  # a notebook without ipywidgets has no bar
        connection.execute("set enable_progress_bar = false")
    return connection


@contextmanager
def users_query() -> Iterator[None]:
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        raise InputError(str(error)) from None


@cache
def megabytes_allowed() -> int:
    """Half of DuckDB's own default, which heeds a container but not that Python shares it."""
    query = "select parse_formatted_bytes(current_setting('memory_limit')) // 2_000_000"
    with connect() as connection:
        return connection.sql(query).fetchall()[0][0]


def build_limits() -> dict[str, int | str]:
    return {"threads": _threads(), "memory_limit": f"{_megabytes()}MB"}


def queries_at_once(size: int) -> int:
    """A second query uses the cores while dbt prepares the next, but they share the memory."""
    return min(_threads(), 2) if size < _megabytes() * 1e6 else 1


def limit(connection: duckdb.DuckDBPyConnection, **settings: str) -> None:
    """Hold it to what a build may use."""
    for name, value in (build_limits() | settings).items():
        connection.execute(f"set {name} = ?", [value])


def _threads() -> int:
    from joblib import cpu_count  # slow to import, and the quick commands have no use for it

    return max(min(cpu_count(), MAX_THREADS, megabytes_allowed() // MEGABYTES_A_THREAD), 1)


def _megabytes() -> int:
    return min(max(_threads(), 2) * MEGABYTES_A_THREAD, megabytes_allowed())
