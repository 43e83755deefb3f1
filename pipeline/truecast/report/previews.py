"""The key charts as Markdown images, by the mart that each one shows."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace

from truecast.charts.chart import Chart
from truecast.charts.picture import Picture
from truecast.core.database import connect
from truecast.report import gallery
from truecast.report.scores import Scores, Tier
from truecast.warehouse.build import Build
from truecast.warehouse.results import Results

_LARGEST = 3


def previews(build: Build) -> dict[str, str]:
    with connect(build.database, read_only=True) as connection:
        return _previews(Results(connection))


def _previews(results: Results) -> dict[str, str]:
    assert results.run
    scores = Scores.of(results)
    overall, ranks = scores.overall, scores.overall.ranks_chart()
    cards = gallery.cards(results, results.run, most=2 * _LARGEST)[:_LARGEST]
    marts: dict[str, Sequence[Chart | None]] = {
        "forecasts": [card.chart for card in cards],
        "leaderboard": [ranks],
        "model_ranks": [ranks],
        "accuracy_by_step": [overall.error_chart()],
        "reliability": [_of_tier(tier, tier.reliability_chart()) for tier in scores.groups],
        "reliability_by_step": [overall.coverage_chart()],
        "pit_histogram": [_of_tier(tier, tier.pit_chart()) for tier in scores.groups],
        "live_accuracy": overall.live_charts(),
    }
    return {
        mart: _image(list(filter(None, charts))) for mart, charts in marts.items() if any(charts)
    }


def _of_tier(tier: Tier, chart: Chart | None) -> Chart | None:
    return replace(chart, title=f"{tier.name} · {chart.title}") if chart else None


def _image(charts: list[Chart]) -> str:
    encoded = b64encode(Picture(charts).svg.encode()).decode()
    return f"![Chart](data:image/svg+xml;base64,{encoded})"
