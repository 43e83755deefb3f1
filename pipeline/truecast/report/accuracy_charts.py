"""Charts of how large the errors are."""

import pyarrow as pa

from truecast.charts import axes
from truecast.charts.axes import Axis
from truecast.charts.chart import Chart
from truecast.core.wording import shortened
from truecast.warehouse.results import Row, column

_ROW_HEIGHT = 32
_LONGEST_NAME = 24


def mean_ranks(models: list[Row]) -> Chart:
    """From `model_ranks`, best first: the MCB plot."""
    x, y = axes.numbers(column(models, "rank_low"), column(models, "rank_high")), _names(models)
    title = "Mean rank within a series (MCB)"
    chart = Chart(title, x.titled("Lower is better"), y, _ROW_HEIGHT * len(models))
    chart.legend = {"ours": "tied with best", "naive": "worse"}
    chart.bar((models[0].rank_low, models[0].rank_high), (y.low, y.high), "outer")
    for place, row in enumerate(models):
        style = "ours" if row.is_tied_with_best else "naive"
        chart.line([row.rank_low, row.rank_high], [place, place], style)
        chart.dots([row.mean_rank], [place], style)
    return chart


def losses(models: list[Row]) -> Chart:
    """From `leaderboard`, best first."""
    x = axes.numbers(0, column(models, "crps")).titled("Lower is better")
    chart = Chart("CRPS", x, _names(models), 24 * len(models))
    chart.legend = {"ours": "published", "naive": "others"}
    for place, row in enumerate(models):
        chart.bar(
            (0, row.crps), (place - 0.3, place + 0.3), "ours" if row.is_published else "naive"
        )
    return chart


def _names(models: list[Row]) -> Axis:
    names = {float(place): shortened(row.name, _LONGEST_NAME) for place, row in enumerate(models)}
    return Axis(len(models) - 0.5, -0.5, names)


def error_by_step(published: list[Row], naive: list[Row], noun: str) -> Chart:
    x = axes.counts(1, published[-1].step).titled(f"{noun.capitalize()}s ahead")
    chart = Chart("Error (CRPS)", x, axes.numbers(0, column(published + naive, "crps")))
    chart.legend = {"ours": "published", "naive": "seasonal naive"} if naive else {}
    for rows, style in (naive, "naive"), (published, "ours"):
        chart.trace(column(rows, "step"), column(rows, "crps"), style)
    return chart


def live_against_promised(days: list[Row], measure: str, title: str) -> Chart:
    """From `live_accuracy_by_date`."""
    observed, promised = column(days, measure), column(days, f"promised_{measure}")
    scale = axes.shares if measure.startswith("coverage") else axes.numbers
    x = axes.dates(pa.array(column(days, "date")).to_numpy())
    chart = Chart(title, x, scale(0, observed, promised))
    chart.legend = {"ours": "live", "naive": "promised"}
    for values, style in (promised, "naive"), (observed, "ours"):
        chart.trace(range(len(days)), values, style)
    return chart
