"""How DuckDB is opened."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

CONFIG: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",  # so that any DuckDB 1.x client opens the file
    "autoinstall_known_extensions": False,
}


def connect(database: Path | str = "", read_only: bool = False) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(database, read_only, CONFIG)
    with suppress(duckdb.InvalidInputException):  # a notebook without ipywidgets has no bar
        connection.execute("set enable_progress_bar = false")
    return connection
