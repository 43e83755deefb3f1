"""Charts of one series: its forecasts and its errors."""

from dataclasses import replace

import numpy as np
import pandas as pd

from truecast.charts import axes
from truecast.charts.chart import Chart
from truecast.core.wording import shortened

Columns = dict[str, np.ndarray]
MOST_DRIVERS = 6  # colours


def periods_shown(horizon: int) -> int:
    """How much history goes before a forecast."""
    return max(3 * horizon, 36)


def fan(title: str, history: Columns | None, forecast: Columns) -> Chart:
    """The history, and the median and intervals of the forecast that follows it."""
    if history is None:  # a new item
        y = axes.numbers(0, forecast["q025"], forecast["q975"])
        chart = Chart(title, axes.dates(forecast["date"]), y, height=140)
        _draw_forecast(chart, forecast["step"] - 1, forecast, np.nan)
        return chart
    past = np.arange(len(history["date"]))
    x = axes.dates(np.concatenate([history["date"], forecast["date"]]))
    y = axes.numbers(history["value"], forecast["q025"], forecast["q975"])
    chart = Chart(title, x, y, height=140)
    _draw_forecast(chart, past[-1] + forecast["step"], forecast, history["value"][-1])
    _draw_history(chart, history)
    return chart


def backtest(title: str, history: Columns, forecast: Columns, cutoff: int) -> Chart:
    """A forecast from position `cutoff` of the history, under the actuals that followed."""
    y = axes.numbers(history["value"], forecast["q025"], forecast["q975"])
    chart = Chart(title, axes.dates(history["date"]), y, height=140)
    _draw_forecast(chart, cutoff + forecast["step"], forecast, history["value"][cutoff])
    chart.line([cutoff, cutoff], [y.low, y.high], "guide")
    _draw_history(chart, history)
    return chart


def drivers(effects: Columns) -> Chart | None:
    """Bars that stack up and down from the baseline to the mean. None if only it has a part."""
    rows = pd.DataFrame(effects).pivot_table("effect", "ds", "driver", "sum", 0, sort=False)
    baseline, means = rows.pop("baseline").to_numpy(), rows.sum(axis=1).to_numpy()
    sizes = rows.abs().sum().loc[lambda sizes: sizes > 1e-9 * np.abs(baseline).sum()]
    if sizes.empty:
        return None
    if len(rest := sizes.sort_values(ascending=False).index[MOST_DRIVERS - 1 :]) > 1:
        rows = rows[sizes.index.drop(rest)].assign(others=rows[rest].sum(axis=1))
    else:
        rows = rows[sizes.index]
    parts, places = rows.to_numpy(), np.arange(len(rows))
    ups, downs = (baseline[:, None] + x.cumsum(axis=1) for x in (parts.clip(0), parts.clip(max=0)))
    dates = axes.dates(effects["date"][effects["driver"] == "baseline"])
    x = replace(dates, low=-0.5, high=len(rows) - 0.5)
    chart = Chart("What makes up the mean", x, axes.numbers(ups, downs), height=200)
    chart.legend = {"naive": "baseline", "actual": "mean"}
    for number, name in enumerate(rows):
        ends = np.where(parts[:, number] > 0, ups[:, number], downs[:, number])
        chart.bars(places, ends - parts[:, number], ends, f"driver{number}")
        chart.legend[f"driver{number}"] = shortened(name, 16)
    chart.line(places, baseline, "naive")
    chart.trace(places, baseline + means, "actual")
    return chart


def residuals(title: str, dates: np.ndarray, errors: np.ndarray) -> Chart:
    """Several may fall on one date, from different cutoffs."""
    distinct, places = np.unique(dates, return_inverse=True)
    chart = Chart(title, axes.dates(distinct), axes.numbers(errors, -errors))
    chart.level(0)
    chart.dots(places, errors, "ours faint")
    return chart


def autocorrelations(title: str, lags: np.ndarray, values: np.ndarray) -> Chart:
    chart = Chart(title, axes.counts(1, lags.max()).titled("Lag"), axes.numbers(values, -values))
    for lag, value in zip(lags, values, strict=True):
        chart.bar((lag - 0.3, lag + 0.3), (0, value), "bar")
    return chart


def _draw_forecast(chart: Chart, places: np.ndarray, forecast: Columns, start: float) -> None:
    """It opens out from the last value before it, so that even one step has a shape."""
    x = np.append(places[0] - forecast["step"][0], places)

    def path(quantile: str) -> np.ndarray:
        return np.append(start, forecast[quantile])

    chart.band(x, path("q025"), path("q975"), "outer")
    chart.band(x, path("q10"), path("q90"), "inner")
    chart.line(x, path("q50"), "ours")


def _draw_history(chart: Chart, history: Columns) -> None:
    values, gaps = history["value"], np.flatnonzero(history["is_filled"])
    chart.line(np.arange(len(values)), values, "actual")
    chart.dots(gaps, values[gaps], "filled")
