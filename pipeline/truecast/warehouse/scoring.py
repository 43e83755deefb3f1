"""dbt's models that go series by series, run on each shard's results wherever a worker is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from truecast.core import progress
from truecast.core.database import connect, limit
from truecast.core.files import atomically
from truecast.warehouse.dbt import BY_SHARD, Compiled
from truecast.warehouse.load import Sources


@dataclass(frozen=True)
class Scoring:
    shards: list[str]  # in order of id
    map: Callable[[Callable, Iterable], Iterable]

    def run(self, sources: Sources, models: list[Compiled], folder: Path) -> None:
        """Writes `folder/<model>/<shard>.parquet`. The models come after those that they read."""
        # A shard sees only its own series, so it is given the tables that are about them all.
        with _with_views(sources, models, {}, folder) as connection:
            views = {x.name: connection.table(x.relation) for x in models if BY_SHARD not in x.tags}
            whole = {
                n: x.to_arrow_table() for n, x in views.items() if "unique_id" not in x.columns
            }
        shards = zip(self.shards, sources.by_shard(self.shards), strict=True)
        tasks = [_Task(name, own, models, whole, folder) for name, own in shards]
        list(progress.track(self.map(_score, tasks), len(tasks)))


@dataclass(frozen=True)
class _Task:
    shard: str
    sources: Sources
    models: list[Compiled]
    whole: dict[str, pa.Table]
    folder: Path


def _score(task: _Task) -> None:
    spill = task.folder / f".{task.shard}"
    with _with_views(task.sources, task.models, task.whole, spill) as connection:
        for model in (model for model in task.models if BY_SHARD in model.tags):
            with atomically(task.folder / model.name / f"{task.shard}.parquet") as draft:
                connection.table(model.relation).to_parquet(str(draft))


@contextmanager
def _with_views(
    sources: Sources, models: list[Compiled], given: dict[str, pa.Table], spill: Path
) -> Iterator[duckdb.DuckDBPyConnection]:
    with connect() as connection:
        limit(connection, temp_directory=str(spill))
        connection.execute("attach '' as truecast; attach '' as scratch; use truecast")
        sources.create(connection, {source for model in models for source in model.sources})
        for model in models:
            if model.name in given:
                connection.from_arrow(given[model.name]).create(model.relation)
            else:
                connection.execute(f"create view {model.relation} as {model.sql}")
        yield connection
