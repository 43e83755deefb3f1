"""Made-up results whose true distributions are known, and the builds made from them."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import stats

from truecast import tables
from truecast.warehouse import dbt, record
from truecast.warehouse.load import Sources, load

HORIZON = 6
MONTHS = 40
MONTH, CUTOFFS = 30, [21, 24, 27]  # where a first run's data ends, and its backtests start
PUBLISHED = ("ensemble", "conformal")
# Each candidate's reach, and how it distorts the true distribution: (shift, stretch).
CANDIDATES = {
    PUBLISHED: ("all", 0, 1),
    ("ensemble", "analytic"): ("sample", 0, 0.5),
    ("seasonal_naive", "conformal"): ("sample", 0, 2.5),
    ("drift", "conformal"): ("sample", 0.8, 1),
    ("theta", "conformal"): ("sample", 0, 1),
    ("auto_arima", "conformal"): ("few", 0.3, 1),
}


@dataclass
class World:
    """Monthly noise around known levels. Tier 1 is Poisson, and the last series is flat."""

    size: int = 600
    sampled: int = 300
    few: int = 9
    tiers: int = 3
    common_swing: float = 0  # of a shock that a tier shares in a month, in the series' own noise
    series_swing: float = 0  # of an offset that a series keeps for good
    timezone: str | None = None
    seed: int = 0

    def __post_init__(self):
        random = np.random.default_rng(self.seed)
        self.ids = np.array([f"s{number:06}" for number in range(self.size)], object)
        self.dates = pd.date_range("2020-01", periods=MONTHS, freq="MS", tz=self.timezone)
        tiers = np.arange(self.size) % self.tiers
        self.tier = np.array([f"tier_{tier + 1}" for tier in tiers], object)
        self.is_count = self.tier == "tier_1"
        self.level = np.where(
            self.is_count, random.uniform(0.3, 3, self.size), random.lognormal(5, 0.7, self.size)
        )
        self.sd = self.level * random.uniform(0.1, 0.3, self.size)
        self.sd[-1] = 0
        noise = random.normal(size=(self.size, MONTHS))
        noise += self.common_swing * random.normal(size=(self.tiers, MONTHS))[tiers]
        noise += self.series_swing * random.normal(size=(self.size, 1))
        spread = np.linalg.norm([1, self.common_swing, self.series_swing])
        self.y = self._values(stats.norm.cdf(noise / spread))

    def _values(self, levels):
        values = self.level[:, None] + self.sd[:, None] * stats.norm.ppf(levels)
        counts = np.broadcast_to(levels, values.shape)[self.is_count]
        values[self.is_count] = stats.poisson.ppf(counts, self.level[self.is_count, None])
        return values

    def profile(self, month):
        errors = self.y[:, 12 : month + 1] - self.y[:, : month - 11]
        scale = np.abs(errors).mean(axis=1)
        return pd.DataFrame(
            {
                "unique_id": self.ids,
                "tier": self.tier,
                "demand_class": np.where(self.is_count, "intermittent", "smooth"),
                "volume": self.level,
                "scale": np.where(scale > 0, scale, np.nan),
                "squared_scale": np.where(scale > 0, (errors**2).mean(axis=1), np.nan),
                "is_count": self.is_count,
                "is_sampled": np.arange(self.size) >= self.size - self.sampled,
                "cutoff": self.dates[month],
                "first_ds": self.dates[0],
                "last_ds": self.dates[month],
                "status": "active",
            }
        )

    def forecast(self, candidate, month):
        reach, shift, stretch = CANDIDATES[candidate]
        quantiles = self._values(stats.norm.cdf(shift + stretch * stats.norm.ppf(tables.LEVELS)))
        rows = pd.DataFrame(quantiles, columns=list(tables.QUANTILES)).assign(
            model=candidate[0],
            interval_method=candidate[1],
            unique_id=self.ids,
            tier=self.tier,
            cutoff=self.dates[month],
            mean=self.level + (shift + 0.01) * self.sd,
        )
        if candidate == PUBLISHED:
            tolerance = 0.2 * self.level / np.maximum(self.sd, 1e-9)
            rows["confidence"] = np.where(self.is_count, np.nan, 2 * stats.norm.cdf(tolerance) - 1)
        rows = rows.tail({"all": self.size, "sample": self.sampled, "few": self.few}[reach])
        rows = rows.merge(pd.Series(range(1, HORIZON + 1), name="step", dtype=int), how="cross")
        series = np.searchsorted(self.ids, rows.unique_id)
        return rows.assign(ds=self.dates[month + rows.step], y=self.y[series, month + rows.step])

    def results(self, month=MONTH, cutoffs=CUTOFFS):
        """The tables of a run whose data ends at `month`."""
        results = {
            "series": self.profile(month),
            "observations": pd.DataFrame(
                {
                    "unique_id": self.ids.repeat(month + 1),
                    "ds": self.dates[np.tile(np.arange(month + 1), self.size)],
                    "y": self.y[:, : month + 1].ravel(),
                }
            ),
            "forecasts": self.forecast(PUBLISHED, month),
        }
        if not cutoffs:
            return results
        backtests = pd.concat(self.forecast(c, cutoff) for c in CANDIDATES for cutoff in cutoffs)
        candidates = [(*c, c == PUBLISHED, spec[0]) for c, spec in CANDIDATES.items()]
        return results | {
            "backtests": backtests[backtests.ds <= self.dates[month]],
            "origins": pd.concat(self.profile(cutoff) for cutoff in cutoffs),
            "candidates": pd.DataFrame(candidates, columns=tables.SCHEMAS["candidates"].names),
        }


@dataclass
class Built:
    database: Path
    results: dict[str, pd.DataFrame]
    nodes: list[dbt.NodeResult]

    def sql(self, query):
        with duckdb.connect(self.database, read_only=True) as connection:
            return connection.sql(query).df()

    @cached_property
    def failures(self):
        return {node.name: node.message for node in self.nodes if node.status in {"error", "fail"}}


@dataclass
class Runs:
    """Builds that share a record, as those of one warehouse do."""

    folder: Path
    settings: dict = field(default_factory=lambda: {"tolerance": 0.2})
    count: int = 0

    def build(self, results, **options):
        self.count += 1
        folder = self.folder / self.run_id
        for name, rows in results.items():
            write(rows, tables.SCHEMAS[name], folder / name / "part.parquet")
        started = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=self.count)
        run = {"status": "succeeded", "started_at": started, "settings": json.dumps(self.settings)}
        self._record("runs", pd.DataFrame([run]))
        folder.mkdir(exist_ok=True)
        database = folder / "truecast.duckdb"
        load(database, Sources.of(folder, self.folder / "record"))
        return Built(database, results, dbt.build(database, **options))

    def publish(self, results, only=None):
        built = self.build(results, selection=only and ["promises", *only])
        assert not built.failures, built.failures
        forecasts = results["forecasts"].merge(results["series"][["unique_id", "scale"]])
        self._record("published", forecasts)
        self._record("promised", built.sql("from promises"))
        return built

    @property
    def run_id(self):
        return f"run_{self.count}"

    def _record(self, table, rows):
        path = self.folder / "record" / table / f"{self.run_id}.parquet"
        write(rows.assign(run_id=self.run_id), record.SCHEMAS[table], path)


def write(rows, schema, path):
    """Columns that the frame lacks are null, and its dates keep their zone."""
    columns = {}
    for column in schema:
        if column.name in rows:
            zone = getattr(rows[column.name].dtype, "tz", None)
            kind = pa.timestamp("us", zone) if zone else column.type
            columns[column.name] = pa.array(rows[column.name], kind)
        else:
            columns[column.name] = pa.nulls(len(rows), column.type)
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)
