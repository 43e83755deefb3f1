"""`truecast sql`: one query on the published build, read-only."""

import csv
import sys

import duckdb

from truecast.core.database import users_query
from truecast.warehouse.folder import Warehouse

ROWS_SHOWN = 100
_BATCH = 10_000
_UNLIMITED = 1_000_000


def sql(folder: str, query: str, as_csv: bool) -> None:
    with Warehouse(folder).read() as connection, users_query():
        result = connection.sql(query)
        if result is not None and as_csv:
            _write_csv(result)
        elif result is not None:
            _show(result)


def _show(result: duckdb.DuckDBPyRelation) -> None:
    """A terminal gets what fits it, and a pipe every column in full."""
    if sys.stdout.isatty():
        result.show(max_rows=ROWS_SHOWN)
    else:
        result.show(max_rows=ROWS_SHOWN, max_width=_UNLIMITED, max_col_width=_UNLIMITED)


def _write_csv(result: duckdb.DuckDBPyRelation) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(result.columns)
    if "INTERVAL" in (kinds := [*map(str, result.types)]):  # Python has no type for one
        columns = (f"#{n}" + "::varchar" * (kind == "INTERVAL") for n, kind in enumerate(kinds, 1))
        result = result.project(", ".join(columns))
    for batch in result.to_arrow_reader(_BATCH):
        writer.writerows(zip(*(column.to_pylist() for column in batch), strict=True))
