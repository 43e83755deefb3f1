"""Forecasts as the rows of the warehouse's tables."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from truecast.core.columns import Columns, Tables, from_rows, to_table
from truecast.core.distribution import confidence
from truecast.engine.plan import BacktestPlan
from truecast.ensemble.base_models import OUTSIDE_LIMIT
from truecast.models.forecast import Forecast
from truecast.prepare.history import History
from truecast.tables import QUANTILES


def forecast_columns(forecast: Forecast, history: History, tolerance: float) -> Columns:
    """A row for each of the forecast's series and each step."""
    horizon = history.horizon
    rows = np.repeat(forecast.rows, horizon)
    steps = np.tile(np.arange(1, horizon + 1), len(forecast.rows))
    quantiles = forecast.quantiles.reshape(-1, len(QUANTILES))
    return {
        "model": forecast.model,
        "interval_method": forecast.interval_method,
        "unique_id": pa.array(history.panel.ids, pa.string()).take(rows),
        "tier": pa.array(history.tiers).take(rows),
        "cutoff": history.panel.ends[rows],
        "ds": history.panel.ends[rows] + steps,
        "step": steps,
        "mean": forecast.mean.ravel(),
        **dict(zip(QUANTILES, quantiles.T, strict=True)),
        "confidence": confidence(quantiles, history.is_count[rows], tolerance),
    }


def forecast_table(
    first: Forecast,
    history: History,
    later: Iterable[tuple[np.ndarray, int, History, Forecast]],
    end: int,
    plan: BacktestPlan,
) -> pa.Table:
    """By series and step. The `later` horizons of late series are cut to end with the others'."""
    tables, places = [], []
    for rows, skipped, own, forecast in [(first.rows, 0, history, first), *later]:
        columns = forecast_columns(forecast, own, plan.settings.tolerance)
        columns["cutoff"], columns["step"] = columns["cutoff"] - skipped, columns["step"] + skipped
        columns["is_verified"] = columns["step"] <= plan.verified_steps
        if skipped:
            columns["tier"] = history.tiers[rows].repeat(plan.horizon)
        tables.append(to_table("forecasts", columns, plan.calendar))
        is_wanted = (columns["ds"] <= end + plan.horizon) | (not skipped)
        places.append(np.where(is_wanted, rows.repeat(plan.horizon), -1))
    if len(tables) == 1:
        return tables[0]
    order = np.argsort(series := np.concatenate(places), kind="stable")
    return pa.concat_tables(tables).take(order[series[order] >= 0])


def last_rows(table: pa.Table) -> np.ndarray:
    """Of each series, in a table that is by series and step."""
    return np.flatnonzero(np.diff(table["step"].to_numpy(), append=0) <= 0)


def backtest_tables(
    forecasts: list[Forecast], history: History, actuals: np.ndarray, tolerance: float
) -> Tables:
    """Only the rows that have an actual."""
    for forecast in forecasts:
        table = backtest_table(forecast, history, actuals, tolerance)
        yield "backtests", table.filter(table["y"].is_valid())


def backtest_table(
    forecast: Forecast, history: History, actuals: np.ndarray, tolerance: float
) -> pa.Table:
    columns = forecast_columns(forecast, history, tolerance) | {"y": actuals[forecast.rows].ravel()}
    return to_table("backtests", columns, history.panel.calendar)


def unreconciled(cutoff: int) -> str:
    """The table where the published forecast waits, in a run with totals, for all the shards."""
    return f"unreconciled_{cutoff}"


def fallback_table(forecasts: dict[str, Forecast], history: History) -> pa.Table:
    """A series outside a model's limit has fallen back only if there is no other model."""
    failures = [
        (name, history.panel.ids[row], history.panel.ends[row], reason)
        for name, forecast in forecasts.items()
        for row, reason in forecast.failures.items()
        if reason != OUTSIDE_LIMIT or len(forecasts) == 1
    ]
    return from_rows("fallbacks", failures, history.panel.calendar)
