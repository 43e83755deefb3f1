"""Forecasts that earlier runs published under adaptive conformal inference, with their actuals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from truecast.backtest.sampling import Size, sample_rows
from truecast.intervals import Drafts
from truecast.panel import Panel
from truecast.settings import ForecastSettings
from truecast.tables import QUANTILES

SAMPLE = Size(series=3000, points=3_000_000, forecasts=40_000)


def live_errors(
    panel: Panel, end: int, settings: ForecastSettings, published: Path | None
) -> Drafts | None:
    """From the Parquet files in `published`, for a sample of the series."""
    files = sorted(published.glob("*.parquet"), key=_written_at) if published else []
    if settings.interval_method != "aci" or not files:
        return None
    sample = panel.take(sample_rows(panel, end, settings, SAMPLE))
    wanted = [("interval_method", "=", "aci"), ("unique_id", "in", sample.ids.tolist())]
    rows = pq.read_table(files, filters=wanted, partitioning=None).to_pandas()
    rows = rows.drop_duplicates(["unique_id", "cutoff", "step"], keep="last")
    series, steps = pd.Index(sample.ids).get_indexer(rows.unique_id), rows.step.to_numpy(int)
    origins = panel.calendar.periods(pd.DatetimeIndex(rows.cutoff))
    actuals = sample.y.window(series, origins + steps - sample.starts[series], 1)[:, 0]
    drafts = Drafts(
        series=sample.hashes[series],
        origins=origins,
        steps=steps,
        tiers=rows.tier.to_numpy(str),
        is_sparse=np.zeros(len(rows), bool),
        features=np.empty((len(rows), 0)),
        quantiles=rows[list(QUANTILES)].to_numpy(),
        actuals=actuals,
    )
    known = np.isfinite(actuals) & (origins + steps <= end)
    return drafts.take(known) if known.any() else None


def _written_at(path: Path) -> float:
    return path.stat().st_mtime
