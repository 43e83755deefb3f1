"""Charts of whether intervals hold."""

from truecast.charts import axes
from truecast.charts.axes import Axis
from truecast.charts.chart import Chart
from truecast.core.wording import percent
from truecast.warehouse.results import Row, column

_SHARE = Axis(0, 1, {tick / 5: percent(tick / 5) for tick in range(6)})


def reliability(levels: list[Row]) -> Chart:
    """From `reliability`: the coverage of each interval, against what it should be."""
    chart = Chart("Reliability: actuals covered", _SHARE.titled("Interval"), _SHARE)
    nominal = column(levels, "nominal")
    chart.band(nominal, column(levels, "coverage_low"), column(levels, "coverage_high"), "outer")
    chart.line([0, 1], [0, 1], "guide")
    chart.trace(nominal, column(levels, "coverage"), "ours")
    return chart


def sharpness(levels: list[Row], naive: list[Row]) -> Chart:
    """From `reliability`: how wide each interval is."""
    y = axes.numbers(0, column(levels + naive, "scaled_width"))
    chart = Chart("Sharpness: scaled width", _SHARE.titled("Interval"), y, height=90)
    chart.legend = {"ours": "published", "naive": "naive"} if naive else {}
    for rows, style in (naive, "naive"), (levels, "ours"):
        chart.trace(column(rows, "nominal"), column(rows, "scaled_width"), style)
    return chart


def pit_histogram(bins: list[Row]) -> Chart:
    x, y = _SHARE.titled("Quantile of the forecast"), axes.shares(0, 0.2, column(bins, "share"))
    chart = Chart("PIT: where the actuals fell", x, y, height=90)
    for row in bins:
        chart.bar((row.pit_low + 0.006, row.pit_high - 0.006), (0, row.share), "bar")
    chart.level(0.1)
    return chart


def coverage_by_step(steps: list[Row], noun: str) -> Chart:
    """From one level of `reliability_by_step`."""
    step, nominal = column(steps, "step"), steps[0].nominal
    low, high = column(steps, "coverage_low"), column(steps, "coverage_high")
    x = axes.counts(1, step[-1]).titled(f"{noun.capitalize()}s ahead")
    title = f"Actuals inside the {percent(nominal)} interval"
    chart = Chart(title, x, axes.shares(0.5, 1, low))
    chart.legend = {"ours": "observed", "naive": "promised"}
    chart.band(step, low, high, "outer")
    chart.level(nominal)
    chart.trace(step, column(steps, "coverage"), "ours")
    return chart
