"""What a warehouse remembers of every run: Parquet, in a folder a table and a file a run."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from truecast import tables
from truecast.core.errors import InputError
from truecast.core.files import replacing
from truecast.quality.records import ALERTS_SCHEMA, CHECKS_SCHEMA

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1

_TEXT, _NUMBER, _COUNT = pa.string(), pa.float64(), pa.int64()
_MOMENT = pa.timestamp("us", tz="UTC")


@dataclass(kw_only=True)
class RunRow:
    run_id: str  # Dagster's
    # succeeded, replayed (only put on record), stopped (by its input), failed or interrupted
    status: str
    message: str | None = None  # why it did not succeed
    started_at: datetime
    finished_at: datetime | None = None
    source: str
    frequency: str | None = None
    horizon: int | None = None
    series: int | None = None
    observations: int | None = None
    origins: int | None = None
    shards: int | None = None
    settings: str  # JSON
    fingerprint: str | None = None  # of the data, the forecast settings and the code
    version: str  # of truecast
    format_version: int = FORMAT_VERSION

    @property
    def as_of(self) -> str | None:
        """The date of the delivery that it replays."""
        return json.loads(self.settings).get("as_of")

    @property
    def has_sinks(self) -> bool:
        return bool(json.loads(self.settings).get("sink")) and not self.as_of


_TYPES = {str | None: _TEXT, int | None: _COUNT, datetime | None: _MOMENT}
RUNS_SCHEMA = pa.schema({n: _TYPES[kind | None] for n, kind in RunRow.__annotations__.items()})
# Each published forecast, with what it takes to score it once its actual arrives.
_SCORING = ("scale", _NUMBER), ("is_count", pa.bool_())
PUBLISHED_SCHEMA = pa.schema([("run_id", _TEXT), *tables.SCHEMAS["forecasts"], *_SCORING])
SCHEMAS = {
    "runs": RUNS_SCHEMA,
    "quality_checks": CHECKS_SCHEMA,
    "alerts": ALERTS_SCHEMA,
    "published": PUBLISHED_SCHEMA,
    # What the run's backtest said to expect of its published forecast, by tier and step.
    "promised": pa.schema(
        {
            "run_id": _TEXT,
            "tier": _TEXT,
            "step": pa.int32(),
            "measure": _TEXT,
            "promised": _NUMBER,
            "swing": _NUMBER,
            "noise": _NUMBER,
            "scored": _COUNT,
        }
    ),
    # The series whose whole history the run's delivery had in a new unit: new over old.
    "rescaled": pa.schema({"run_id": _TEXT, "unique_id": _TEXT, "factor": _NUMBER}),
    # The forecasts that the run's overrides changed, with the totals that each is part of.
    "overrides": pa.schema(
        {"run_id": _TEXT, "unique_id": _TEXT, "ds": pa.timestamp("us"), "step": pa.int32()}
        | dict.fromkeys(["naive", "forecast", "final"], _NUMBER)
        | {"reason": _TEXT, "author": _TEXT, "groups": pa.map_(_TEXT, _TEXT)}
    ),
}
EVERY_RUN = ("runs", "quality_checks", "alerts")  # written however a run ends
FORECASTS = ("published", "promised")  # written as it publishes


def parquet_writer(path: Path, schema: pa.Schema, **options: Any) -> pq.ParquetWriter:
    repetitive = [column.name for column in schema if not pa.types.is_floating(column.type)]
    return pq.ParquetWriter(path, schema, use_dictionary=repetitive, **options)


@dataclass(frozen=True)
class Record:
    folder: Path

    def path(self, table: str, run_id: str) -> Path:
        return self.folder / table / f"{run_id}.parquet"

    def write(self, table: str, run_id: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        path = self.path(table, run_id)
        with replacing(path) as draft, parquet_writer(draft, rows.schema) as writer:
            for batch in rows.to_reader() if isinstance(rows, pa.Table) else rows:
                writer.write_batch(batch)

    def write_run(self, run: RunRow) -> None:
        self.write("runs", run.run_id, pa.Table.from_pylist([vars(run)], RUNS_SCHEMA))

    def read(self, table: str, run_id: str = "*") -> pa.Table:
        files = sorted((self.folder / table).glob(f"{run_id}.parquet"))
        schema = SCHEMAS[table]
        if not files:
            return schema.empty_table()
        try:
            return pq.read_table(files, schema=schema, partitioning=None)
        except OSError, pa.ArrowException:
            self.require_whole(thoroughly=True)
            raise

    def require_whole(self, thoroughly: bool = False) -> None:
        """Name a damaged file. Of the large ones, only the footer is read unless `thoroughly`."""
        for path in (file for table in SCHEMAS for file in self.folder.glob(f"{table}/*.parquet")):
            try:
                with pq.ParquetFile(path) as file:
                    if thoroughly or path.parent.name in EVERY_RUN:
                        file.scan_contents()
            except (OSError, pa.ArrowException) as error:
                raise InputError(
                    f"{path} cannot be read ({str(error).strip().rstrip('.')}). Restore it from a "
                    "backup, or move it out of the warehouse, which then forgets only that run's "
                    f"rows of {path.parent.name}."
                ) from None

    def forget_forecasts(self, run_id: str) -> None:
        for table in FORECASTS:
            self.path(table, run_id).unlink(missing_ok=True)

    @property
    def runs(self) -> list[RunRow]:
        """Oldest first."""
        return [RunRow(**row) for row in self.read("runs").sort_by("started_at").to_pylist()]

    def run(self, run_id: str) -> RunRow | None:
        return next((run for run in self.runs if run.run_id == run_id), None)

    def older_than(self, days: int) -> list[str]:
        """The ids of the runs that began before then."""
        now, day = datetime.now(UTC), timedelta(days=1)
        return [run.run_id for run in self.runs if (now - run.started_at) / day > days]

    @property
    def published_runs(self) -> list[str]:
        """The ids of the runs whose forecasts are still on record."""
        return sorted(path.stem for path in self.folder.glob("published/*.parquet"))

    def forecasts_of(self, run_ids: list[str], rescaled: pd.Series) -> dict[Path, pd.Series]:
        """Their files, oldest first, each with the factors that bring its series to today's units.

        `rescaled` holds those of the delivery in hand.
        """
        found = {}
        for run in (run for run in reversed(self.runs) if run.status == "succeeded"):
            if run.run_id in run_ids and (path := self.path("published", run.run_id)).exists():
                found[path] = rescaled
            own = self.read("rescaled", run.run_id).to_pandas().set_index("unique_id").factor
            rescaled = rescaled.mul(own, fill_value=1)
        return dict(reversed(found.items()))

    @property
    def last_success(self) -> RunRow | None:
        return next((run for run in reversed(self.runs) if run.status == "succeeded"), None)
