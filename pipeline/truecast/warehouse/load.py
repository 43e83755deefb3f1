"""Start a DuckDB file with dbt's sources: views over a run's results and over the record."""

import glob
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from truecast import tables
from truecast.core.database import connect
from truecast.warehouse.folder import SHARD, TOTALS
from truecast.warehouse.record import FORECASTS
from truecast.warehouse.record import SCHEMAS as RECORD_SCHEMAS

_SCHEMAS = {"results": tables.SCHEMAS, "record": RECORD_SCHEMAS}


@dataclass(frozen=True)
class Sources:
    results: Path
    files: dict[str, list[Path]]  # by schema and table, as in `results.series`
    ids: tuple[str | None, str | None] = None, None  # from the first, and short of the second

    @classmethod
    def of(cls, results: Path, record: Path, run_id: str | None = None) -> Sources:
        """Each folder holds `<table>/*.parquet`.

        The forecasts that `run_id` has put on record are left out, as `results` holds them.
        """
        own = {record / name / f"{run_id}.parquet" for name in FORECASTS}
        folders = {"results": results, "record": record}
        files = {
            f"{source}.{name}": sorted(set((folders[source] / name).glob("*.parquet")) - own)
            for source, schemas in _SCHEMAS.items()
            for name in schemas
        }
        # DuckDB plans its joins as if every file were as long as the first.
        for name in tables.SCHEMAS:
            files[f"results.{name}"].sort(
                key=lambda path: not path.stem.startswith((SHARD, TOTALS))
            )
        return cls(results, files)

    def by_shard(self, shards: list[str]) -> Iterator[Sources]:
        """Each has its own files, and its range of ids in those that belong to no shard."""
        known = set(shards)
        firsts = [_first_id(self.results / "series" / f"{name}.parquet") for name in shards[1:]]
        own = {(name, x.stem): [x] for name, paths in self.files.items() for x in paths}
        rest = {k: [x for x in paths if x.stem not in known] for k, paths in self.files.items()}
        for shard, ids in zip(shards, pairwise([None, *firsts, None]), strict=True):
            files = {name: own.get((name, shard), []) + paths for name, paths in rest.items()}
            yield replace(self, files=files, ids=ids)

    def create(self, connection: duckdb.DuckDBPyConnection, names: Iterable[str]) -> None:
        """As views. A table with no file is an empty one."""
        dates = _type_of_dates(self.results)
        limits = zip((">=", "<"), self.ids, strict=True)
        within = " and ".join(
            f"unique_id {sign} {_literal(x)}" for sign, x in limits if x is not None
        )
        for name in names:
            source, table = name.split(".")
            schema = _dated(_SCHEMAS[source][table], dates)
            connection.execute(f"create schema if not exists {source}")
            if not (paths := self.files[name]):
                connection.from_arrow(schema.empty_table()).create(name)
            else:
                where = f"where {within}" if within and "unique_id" in schema.names else ""
                connection.execute(f"create view {name} as {_scan(paths)} {where}")


def load(database: Path, sources: Sources, scores: Path | None = None) -> None:
    """`scores` has a folder for each model that the shards have run."""
    with connect(database) as connection:
        connection.begin()
        sources.create(connection, sources.files)
        connection.execute("create schema scores")
        for folder in scores.glob("[!.]*") if scores else ():
            paths = sorted(folder.glob("*.parquet"))
            connection.execute(f"create view scores.{folder.name} as {_scan(paths)}")
        # The contracts name this type, as only the data knows if its dates are zoned, or steps.
        (kind,) = connection.sql("select ds from results.forecasts").types
        connection.execute(f"create type results.calendar_time as {kind}")
        connection.commit()


def unload(database: Path, in_place: bool) -> None:
    """Drop the sources, so that the file depends on no other, unless the results stay in place."""
    with connect(database) as connection:
        connection.execute("drop schema record cascade; drop schema scores cascade")
        if not in_place:
            connection.execute("drop schema results cascade")


def _first_id(path: Path) -> str:
    with pq.ParquetFile(path) as file:
        return next(file.iter_batches(1, columns=["unique_id"]))[0][0].as_py()


def _type_of_dates(results: Path) -> pa.DataType:
    part = next((results / "forecasts").glob("*.parquet"), None)
    return (pq.read_schema(part) if part else tables.SCHEMAS["forecasts"]).field("ds").type


def _dated(schema: pa.Schema, dates: pa.DataType) -> pa.Schema:
    plain = pa.timestamp("us")
    return pa.schema(field.with_type(dates) if field.type == plain else field for field in schema)


def _scan(paths: list[Path]) -> str:
    """Of these files alone, though DuckDB reads every path as a glob."""
    files = ", ".join(_literal(glob.escape(str(path.absolute()))) for path in paths)
    return f"from read_parquet([{files}], hive_partitioning = false)"


def _literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
