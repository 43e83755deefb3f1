"""A run's shards, and the Parquet files that they write. It is small, to travel to any worker."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from truecast.core.columns import Tables
from truecast.core.files import QUICK_PARQUET, atomically, load_pickle, save_pickle
from truecast.core.panel import Panel
from truecast.engine.cache import Cache
from truecast.engine.plan import BacktestPlan
from truecast.tables import SCHEMAS
from truecast.warehouse.folder import FORECASTER, TOTALS
from truecast.warehouse.record import parquet_writer
from truecast.warehouse.store import load_panel

BENCHMARKS = "benchmarks"  # the one shard that is a set of models, not of series
ROW_GROUP = 122_880  # DuckDB's own size, which it copies fastest
_OPTIONS = QUICK_PARQUET | {"write_statistics": ["unique_id"]}  # so that a look-up skips the rest


@dataclass(frozen=True)
class Shards:
    plan: BacktestPlan
    blocks: dict[str, list[range]]  # by shard
    panel: Path
    folder: Path
    cache: Cache

    @property
    def names(self) -> list[str]:
        return [*self.blocks, BENCHMARKS]

    @property
    def are_finished(self) -> bool:
        return all(self.finished(part) is not None for part in (*self.names, TOTALS))

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def forecaster(self) -> Path:
        return self.folder / FORECASTER

    def span(self, part: str) -> tuple[float, float]:
        """About how much of the forecasting is done before this part, and after it."""
        totals = len(self.blocks) / 3 * self.plan.settings.has_totals
        place, whole = [*self.names, TOTALS].index(part), len(self.names) + totals
        return place / whole, 1.0 if part == TOTALS else (place + 1) / whole

    def read(self, rows: np.ndarray | None = None) -> Panel:
        return self.plan.for_models(load_panel(self.panel, rows))

    def finished(self, part: str) -> dict[str, int] | None:
        """The counts of a part's rows, if all the files that it wrote are still whole."""
        counts, sizes = load_pickle(self.folder / "finished" / part) or (None, None)
        return counts if sizes == self._sizes(part) else None

    def finish(self, part: str, tables: Iterable[tuple[str, pa.Table]]) -> dict[str, int]:
        counts = self.write(part, tables)
        save_pickle(self.folder / "finished" / part, (counts, self._sizes(part)))
        return counts

    def _sizes(self, part: str) -> list[int]:
        return [file.stat().st_size for file in sorted(self.results.glob(f"*/{part}.parquet"))]

    def write(self, part: str, tables: Iterable[tuple[str, pa.Table]]) -> dict[str, int]:
        """One Parquet file for each table, and the count of its rows."""
        counts: Counter[str] = Counter()
        writers: dict[str, pq.ParquetWriter] = {}
        with ExitStack() as stack:
            for name, table in _in_row_groups(tables):
                if name not in writers:
                    draft = stack.enter_context(atomically(self.results / name / f"{part}.parquet"))
                    writer = parquet_writer(draft, table.schema, **_OPTIONS)
                    writers[name] = stack.enter_context(writer)
                writers[name].write_table(table)
                counts[name] += len(table)
        return dict(counts)


def _in_row_groups(tables: Iterable[tuple[str, pa.Table]]) -> Tables:
    """Of the warehouse's tables. Forecasts that wait for their totals stay in their blocks."""
    waiting: dict[str, pa.Table] = {}
    for name, table in tables:
        if name not in SCHEMAS:
            yield name, table
            continue
        waiting[name] = pa.concat_tables([waiting[name], table]) if name in waiting else table
        while len(waiting[name]) > ROW_GROUP:
            yield name, waiting[name][:ROW_GROUP]
            waiting[name] = waiting[name][ROW_GROUP:]
    yield from waiting.items()
