"""What is known of each series, for the tables `series`, `origins` and `observations`."""

import numpy as np
import pyarrow as pa

from truecast.core.columns import Columns, Tables, to_map, to_table
from truecast.core.distribution import confidence
from truecast.core.panel import Panel
from truecast.engine.anomalies import anomalies, stockout_table
from truecast.engine.late import horizons_stopped
from truecast.engine.plan import BacktestPlan
from truecast.models.forecast import Forecast
from truecast.prepare import profile
from truecast.prepare.history import History, prepare_history


def describe(
    history: History, whole: Panel, published: Forecast, plan: BacktestPlan, end: int
) -> Tables:
    stopped_for = horizons_stopped(whole, end, plan.settings)
    columns = _profile(history, whole, published, plan) | _series_columns(history, whole)
    columns["status"] = np.where(stopped_for > 0, "stopped", "active")
    yield "series", to_table("series", columns, plan.calendar)
    yield from anomalies(history, end, stopped_for)
    if len(history.y.values) < len(whole.y.values):
        unbounded = plan.settings.model_copy(update={"window": int(whole.y.lengths.max())})
        history = prepare_history(whole, np.arange(len(whole)), None, unbounded)
    yield "observations", to_table("observations", _observation_columns(history), plan.calendar)
    if whole.stockouts:
        yield "stockouts", stockout_table(whole, history)


def describe_origin(
    history: History, block: Panel, published: Forecast, plan: BacktestPlan
) -> Tables:
    cutoff = int(history.panel.ends[0])
    rows = block.observed_at(cutoff)
    columns = _profile(history, block.between(rows, block.starts[rows], cutoff), published, plan)
    columns |= {"cutoff": cutoff, "is_sampled": plan.is_sampled(history)}
    yield "origins", to_table("origins", columns, plan.calendar)


def _profile(history: History, whole: Panel, published: Forecast, plan: BacktestPlan) -> Columns:
    """`whole` holds the same series without the window, for the scale of MASE."""
    scale, squared_scale = profile.naive_errors(whole.y, history.season)
    is_count = history.is_count.repeat(history.horizon)
    quantiles = published.quantiles.reshape(len(is_count), -1)
    chances = confidence(quantiles, is_count, plan.settings.tolerance)
    return {
        "unique_id": history.panel.ids,
        "tier": history.tiers,
        "demand_class": profile.demand_classes(history.panel.y),
        "volume": profile.volumes(whole.y, history.season),
        "scale": scale,
        "squared_scale": squared_scale,
        "is_count": history.is_count,
        "confidence": chances.reshape(history.shape).mean(axis=1),
    }


def _series_columns(history: History, whole: Panel) -> Columns:
    tests = history.stationarity
    return {
        "first_ds": whole.starts,
        "last_ds": whole.ends,
        "length": whole.y.lengths,
        "filled": whole.y.with_values(np.isnan(whole.y.values)).reduce(np.add),
        "transform": np.where(history.is_log, "log", "none"),
        "adf_statistic": tests.adf_statistic,
        "adf_pvalue": tests.adf_pvalue,
        "kpss_statistic": tests.kpss_statistic,
        "kpss_pvalue": tests.kpss_pvalue,
        "verdict": tests.verdicts,
        "differences": tests.differences.astype(int),
        "seasonal_differences": tests.seasonal_differences.astype(int),
        "keys": to_map(whole.keys, len(whole)),
    }


def _observation_columns(whole: History) -> Columns:
    panel, y = whole.panel, whole.panel.y
    ids = pa.array(panel.ids, pa.string()).take(y.spread(np.arange(len(y))))
    given = {"unique_id": ids, "ds": panel.periods, "y": y.values}
    return given | {"y_used": whole.y.values, "is_filled": np.isnan(y.values)}
