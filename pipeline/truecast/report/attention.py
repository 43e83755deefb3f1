"""What needs attention, in plain words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from truecast.core.wording import counted, percent
from truecast.report.scores import Scores, Tier
from truecast.report.wording import Period
from truecast.warehouse.results import Results

Severity = Literal["error", "warning", "note"]
_FAULTS = {
    "too narrow": "Allow more room than they suggest.",
    "too wide": "They are more cautious than they need be.",
}


class Concern(NamedTuple):
    severity: Severity
    headline: str
    detail: str


def ranked(concerns: list[Concern]) -> list[Concern]:
    return sorted(concerns, key=lambda concern: get_args(Severity).index(concern.severity))


def of_latest_run(results: Results) -> Iterator[Concern]:
    """Its end, if it did not publish, and its alerts."""
    run = results.first("from runs order by started_at desc")
    if run and run.status != "succeeded":
        shown = "This page shows an earlier one." if results.run else "Nothing is forecast yet."
        yield Concern("error", f"The latest run did not finish. {shown}", run.message or "")
    query = "from alerts where run_id = ? and severity = 'warning' and not is_retry order by name"
    for alert in results.rows(query, run and run.run_id):
        yield Concern("warning", f"{alert.name.replace('_', ' ').capitalize()}.", alert.message)


def of_forecast(results: Results, scores: Scores) -> Iterator[Concern]:
    period = Period.of(results.frequency)
    for note in results.fallback_notes():
        yield Concern("warning", "Some fits failed.", note)
    for tier in scores.tiers or [scores.overall]:
        yield from _of_tier(tier, period)
    (unverified,) = results.rows(
        "select count(*) as forecasts, min(step) as step from forecasts where not is_verified"
    )
    if unverified.forecasts:
        nearest = period.count(unverified.step)
        yield Concern(
            "note",
            f"No backtest stands behind {counted(unverified.forecasts, 'forecast')}.",
            f"The history is too short to test them. The nearest is {nearest} ahead.",
        )
    (stopped,) = results.rows("select count(*) as series from series where status = 'stopped'")
    if stopped.series:
        yield Concern(
            "note",
            f"{stopped.series:,} series ended long before the others.",
            "Each is forecast from its own last value, so some of its dates are already past.",
        )


def _of_tier(tier: Tier, period: Period) -> Iterator[Concern]:
    where = "" if tier.tier == "all" else f" in {tier.tier}"
    if tier.verdict in _FAULTS and (level := tier.level(80)):
        covered = f"The 80% interval held {percent(level.coverage)} of actuals."
        headline = f"Intervals are {tier.verdict}{where}."
        yield Concern("warning", headline, f"{covered} {_FAULTS[tier.verdict]}")
    elif tier.verdict == "biased":
        query = "select sum(share) as under from pit_histogram where is_published and tier = ?"
        (pit,) = tier.results.rows(f"{query} and pit_high < 0.55", tier.tier)
        headline = f"Forecasts ran {'high' if pit.under > 0.5 else 'low'}{where}."
        detail = f"{percent(pit.under)} of actuals fell under the median, where half should."
        yield Concern("warning", headline, detail)
    elif tier.verdict == "inconclusive":
        headline = f"The backtests cannot tell whether intervals hold{where}."
        yield Concern("note", headline, "More history, or more --origins, may settle it.")
    elif tier.verdict == "untested" and where:
        detail = "No series was in it at a cutoff and has had an actual since."
        yield Concern("note", f"Intervals are untested{where}.", detail)
    if tier.published and round(tier.published.skill or 0, 2) < 0:
        detail = f"Repeating {period.repeated} did better in backtests."
        headline = f"Errors were {percent(-tier.published.skill)} larger than naive{where}."
        yield Concern("warning", headline, detail)
