"""What needs attention, in plain words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from truecast.core.wording import counted, percent
from truecast.report.scores import Scores, Tier
from truecast.report.wording import Period
from truecast.warehouse.results import Results

Severity = Literal["error", "warning", "note"]
MOST_EXCEPTIONS = 8
MOST_BIAS = 0.2
_KINDS = {
    "stockout": "Stock-out.",
    "outside_interval": "Unexpected value.",
    "revision": "Large revision.",
    "bias": "Lasting bias.",
    "new": "New item.",
    "stopped": "Stopped.",
}
_FAULTS = {
    "too narrow": "Allow more room than they suggest.",
    "too wide": "They are more cautious than they need be.",
}


class Concern(NamedTuple):
    severity: Severity
    headline: str
    detail: str
    series: str | None = None


def ranked(concerns: list[Concern]) -> list[Concern]:
    return sorted(concerns, key=lambda concern: get_args(Severity).index(concern.severity))


def failure(results: Results) -> Concern | None:
    """The latest run's end, if it did not publish."""
    run = results.first("from runs where status != 'replayed' order by started_at desc")
    if not run or run.status == "succeeded":
        return None
    shown = "This page shows an earlier one." if results.run else "Nothing is forecast yet."
    return Concern("error", f"The latest run did not finish. {shown}", run.message or "")


def of_series(results: Results) -> Iterator[Concern]:
    """The top of `exceptions`. A failed check comes as its alert."""
    if not results.has("exceptions"):
        return
    query = "select *, count(*) over () as count from exceptions where unique_id is not null"
    for row in (rows := results.rows(f"{query} order by rank limit ?", MOST_EXCEPTIONS)):
        yield Concern("warning", _KINDS[row.kind], row.message, row.unique_id)
    if rows and (more := rows[0].count - len(rows)):
        yield Concern("warning", f"And {more:,} more.", "The table exceptions lists them all.")


def of_alerts(results: Results) -> Iterator[Concern]:
    """The warnings of the run that the page shows, or else of the latest."""
    run = results.run or results.first("from runs order by started_at desc")
    query = "from alerts where run_id = ? and severity = 'warning' and not is_retry"
    for alert in results.rows(
        f"{query} and name != 'exceptions' order by name", run and run.run_id
    ):
        yield Concern("warning", f"{alert.name.replace('_', ' ').capitalize()}.", alert.message)


def of_forecast(results: Results, scores: Scores) -> Iterator[Concern]:
    period = Period.of(results.frequency)
    for note in results.fallback_notes():
        yield Concern("warning", "Some fits failed.", note)
    for tier in scores.tiers or [scores.overall]:
        yield from _of_tier(tier, period)
    (unverified,) = results.rows(
        "select count(*) as forecasts, min(step) as step from forecasts"
        " anti join (from series where status = 'new') using (unique_id) where not is_verified"
    )
    if unverified.forecasts:
        nearest = period.count(unverified.step)
        if results.first("from candidates where reach = 'given'"):
            why = "Your forecasts' cutoffs are too recent"
        elif unverified.step > 1:
            why = "The backtests do not reach far enough"
        else:
            why = "The history is too short"
        yield Concern(
            "note",
            f"No backtest stands behind {counted(unverified.forecasts, 'forecast')}.",
            f"{why} to test them. The nearest is {nearest} ahead.",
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
    if tier.published and abs(bias := tier.published.bias or 0) > MOST_BIAS:
        headline = f"Means ran {percent(abs(bias))} {'high' if bias > 0 else 'low'}{where}."
        yield Concern("warning", headline, "That is their sum beside the actuals’, in backtests.")
    if tier.published and round(tier.published.skill or 0, 2) < 0:
        detail = f"Repeating {period.repeated} did better in backtests."
        headline = f"Errors were {percent(-tier.published.skill)} larger than naive{where}."
        yield Concern("warning", headline, detail)
