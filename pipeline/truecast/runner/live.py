"""Forecasts that earlier runs published under adaptive conformal inference, with their actuals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.engine.sampling import COMPARED, sample_rows
from truecast.intervals import Uncalibrated
from truecast.tables import QUANTILES

# Each earlier run's Parquet file, oldest first, with factors by id into the data's present units.
Published = dict[Path, pd.Series]


def live_errors(
    panel: Panel, end: int, settings: ForecastSettings, published: Published | None
) -> Uncalibrated | None:
    """For a sample of the series."""
    if settings.interval_method != "aci" or not published:
        return None
    sample = panel.take(sample_rows(panel, end, settings, COMPARED))
    rows = pd.concat(_read(path, factors, sample.ids) for path, factors in published.items())
    is_live = rows.cutoff >= rows.groupby("unique_id").cutoff.cummax()  # not made with hindsight
    rows = rows[is_live & (rows.interval_method == "aci")]
    rows = rows.drop_duplicates(["unique_id", "cutoff", "step"], keep="last")
    series, steps = pd.Index(sample.ids).get_indexer(rows.unique_id), rows.step.to_numpy(int)
    origins = panel.calendar.periods(pd.Index(rows.cutoff))
    actuals = sample.values_at(series, origins + steps)
    forecasts = Uncalibrated(
        series=sample.hashes[series],
        origins=origins,
        steps=steps,
        tiers=rows.tier.to_numpy(str),
        is_sparse=np.zeros(len(rows), bool),
        recent_levels=rows.q50.abs().to_numpy(),  # live misses are only grouped by step and tier
        features=np.empty((len(rows), 0)),
        quantiles=rows[list(QUANTILES)].to_numpy(),
        actuals=actuals,
    )
    known = np.isfinite(actuals) & (origins + steps <= end)
    return forecasts.take(known) if known.any() else None


def _read(path: Path, factors: pd.Series, ids: np.ndarray) -> pd.DataFrame:
    wanted = [("unique_id", "in", ids.tolist())]
    rows = pq.read_table(path, filters=wanted, partitioning=None).to_pandas()
    rows[list(QUANTILES)] *= factors.reindex(rows.unique_id, fill_value=1).to_numpy()[:, None]
    return rows
