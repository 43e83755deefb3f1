"""The key charts as Markdown images, and the key tables, by the mart that each one shows."""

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
_COVERAGE = """
    select tier, verdict,
        any_value(format('{:.1f}%', 100 * coverage)) filter (level = 80) as "in the 80%",
        any_value(format('{:.1f}%', 100 * coverage)) filter (level = 95) as "in the 95%",
        any_value(reliability.scored) as scored
    from reliability left join calibration using (model, interval_method, tier)
    where reliability.is_published group by tier, verdict order by tier != 'all', tier limit 50
"""
TABLES = {
    "leaderboard": """
        select rank, model || if(is_published, ' (published)', '') as model, interval_method,
            round(columns(['crps', 'mase', 'skill', 'coverage_80']), 3)
        from leaderboard where tier = 'all' order by rank, model
    """,
    "reliability": _COVERAGE,
    "calibration": _COVERAGE,
    "exceptions": "select rank, unique_id, kind, message from exceptions order by rank limit 25",
}


def previews(build: Build) -> tuple[dict[str, str], dict[str, list[dict]]]:
    with connect(build.database, read_only=True) as connection:
        results = Results(connection)
        rows = {query: results.table(query).to_pylist() for query in {*TABLES.values()}}
        return _charts(results), {mart: rows[query] for mart, query in TABLES.items()}


def _charts(results: Results) -> dict[str, str]:
    assert results.run
    scores = Scores.of(results)
    overall, ranks = scores.overall, scores.overall.ranks_chart()
    cards = gallery.cards(results, results.run, [], most=2 * _LARGEST)[:_LARGEST]
    marts: dict[str, Sequence[Chart | None]] = {
        "forecasts": [card.chart for card in cards],
        "leaderboard": [overall.loss_chart()],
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
