"""Charts of one series: its forecasts and its errors."""

import numpy as np

from truecast.charts import axes
from truecast.charts.chart import Chart

Columns = dict[str, np.ndarray]


def periods_shown(horizon: int) -> int:
    """How much history goes before a forecast."""
    return max(3 * horizon, 36)


def fan(title: str, history: Columns, forecast: Columns) -> Chart:
    """The history, and the median and intervals of the forecast that follows it."""
    past = np.arange(len(history["date"]))
    x = axes.dates(np.concatenate([history["date"], forecast["date"]]))
    y = axes.numbers(history["y_used"], forecast["q025"], forecast["q975"])
    chart = Chart(title, x, y, height=140)
    _draw_forecast(chart, past[-1] + forecast["step"], forecast, history["y_used"][-1])
    _draw_history(chart, history)
    return chart


def backtest(title: str, history: Columns, forecast: Columns, cutoff: int) -> Chart:
    """A forecast from position `cutoff` of the history, under the actuals that followed."""
    y = axes.numbers(history["y_used"], forecast["q025"], forecast["q975"])
    chart = Chart(title, axes.dates(history["date"]), y, height=140)
    _draw_forecast(chart, cutoff + forecast["step"], forecast, history["y_used"][cutoff])
    chart.line([cutoff, cutoff], [y.low, y.high], "guide")
    _draw_history(chart, history)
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
    values, gaps = history["y_used"], np.flatnonzero(history["is_filled"])
    chart.line(np.arange(len(values)), values, "actual")
    chart.dots(gaps, values[gaps], "filled")
