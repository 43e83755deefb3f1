"""How DuckDB is opened, and how much of the machine or the container it may use."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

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


@cache
def megabytes_allowed() -> int:
    """Half of DuckDB's own default, which heeds a container but not that Python shares it."""
    query = "select parse_formatted_bytes(current_setting('memory_limit')) // 2_000_000"
    with connect() as connection:
        return connection.sql(query).fetchall()[0][0]


def build_limits() -> dict[str, int | str]:
    from joblib import cpu_count  # slow to import, and the quick commands have no use for it

    allowed = megabytes_allowed()
    threads = max(min(cpu_count(), MAX_THREADS, allowed // MEGABYTES_A_THREAD), 1)
    megabytes = min(max(threads, 2) * MEGABYTES_A_THREAD, allowed)
    return {"threads": threads, "memory_limit": f"{megabytes}MB"}


def limit(connection: duckdb.DuckDBPyConnection, **settings: str) -> None:
    """Hold it to what a build may use."""
    for name, value in (build_limits() | settings).items():
        connection.execute(f"set {name} = ?", [value])
