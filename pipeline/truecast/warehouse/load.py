"""Start a DuckDB file with dbt's sources: views over a run's results and over the record."""

import glob
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from truecast import tables
from truecast.core.database import connect
from truecast.warehouse.record import FORECASTS
from truecast.warehouse.record import SCHEMAS as RECORD_SCHEMAS


def load(database: Path, results: Path, record: Path, run_id: str | None = None) -> None:
    """Each folder holds `<table>/*.parquet`. A table with no file is an empty one.

    The forecasts that `run_id` has put on record are left out, as `results` holds them.
    """
    own = {record / name / f"{run_id}.parquet" for name in FORECASTS}
    sources = {"results": (results, tables.SCHEMAS), "record": (record, RECORD_SCHEMAS)}
    dates = _type_of_dates(results)
    with connect(database) as connection:
        connection.begin()
        for source, (folder, schemas) in sources.items():
            connection.execute(f"create schema {source}")
            for name, schema in schemas.items():
                paths = sorted(set((folder / name).glob("*.parquet")) - own)
                _create_source(connection, f"{source}.{name}", paths, _dated(schema, dates))
        # The contracts name this type, as only the data knows if its dates are zoned, or steps.
        (kind,) = connection.sql("select ds from results.forecasts").types
        connection.execute(f"create type results.calendar_time as {kind}")
        connection.commit()


def unload(database: Path) -> None:
    """Drop the sources, so that the file depends on no other."""
    with connect(database) as connection:
        connection.execute("drop schema results cascade; drop schema record cascade")


def _type_of_dates(results: Path) -> pa.DataType:
    part = next((results / "forecasts").glob("*.parquet"), None)
    return (pq.read_schema(part) if part else tables.SCHEMAS["forecasts"]).field("ds").type


def _dated(schema: pa.Schema, dates: pa.DataType) -> pa.Schema:
    plain = pa.timestamp("us")
    return pa.schema(field.with_type(dates) if field.type == plain else field for field in schema)


def _create_source(
    connection: duckdb.DuckDBPyConnection, name: str, paths: list[Path], schema: pa.Schema
) -> None:
    if paths:
        files = ", ".join(_literal(path) for path in paths)
        connection.execute(
            f"create view {name} as from read_parquet([{files}], hive_partitioning = false)"
        )
    else:
        connection.from_arrow(schema.empty_table()).create(name)


def _literal(path: Path) -> str:
    """A path as SQL text that matches that file alone, as DuckDB reads every path as a glob."""
    return "'{}'".format(glob.escape(str(path.absolute())).replace("'", "''"))
