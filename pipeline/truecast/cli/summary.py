"""The few lines that end a run: what was forecast, how well, and where it is."""

from contextlib import suppress
from typing import Any

import duckdb
from rich import box
from rich.console import Console
from rich.table import Table

from truecast.core.database import connect
from truecast.core.fallbacks import FALLBACK
from truecast.core.wording import counted
from truecast.report.decisions import verdicts
from truecast.runner.replay import replay_in_words
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.record import RunRow
from truecast.warehouse.results import Results

LEADERS = 5
_LEADERBOARD = f"""
    select rank, model, mase, crps, skill, is_published, fallback_share from leaderboard
    join candidates using (model, interval_method, is_published)
    where tier = 'all'
        and (rank <= {LEADERS} or is_published or model = 'seasonal_naive' or reach = 'given')
    order by rank, model
"""
_COVERAGE = """
    select tier, any_value(scored) as scored,
        any_value(coverage) filter (level = 80) as coverage_80,
        any_value(coverage) filter (level = 95) as coverage_95
    from reliability where is_published group by tier order by tier = 'all', tier
"""
# Each column's heading and format. Text has none.
_COLUMNS = {
    "rank": ("", "d"),
    "model": ("model", ""),
    "tier": ("tier", ""),
    "mase": ("MASE", ".3f"),
    "crps": ("CRPS", ".3f"),
    "skill": ("skill", ".0%"),
    "scored": ("forecasts scored", ",d"),
    "coverage_80": ("in the 80% interval", ".1%"),
    "coverage_95": ("in the 95% interval", ".1%"),
}


def print_summary(console: Console, warehouse: Warehouse, run_id: str) -> None:
    run = warehouse.record.run(run_id)
    assert run
    console.print(f"\n{_headline(run)}", style="bold")
    if run.as_of:
        console.print(replay_in_words(run))
    with (
        suppress(duckdb.IOException),  # a user has already opened it for writing
        connect(warehouse.build(run_id).database, read_only=True) as connection,
    ):
        results = Results(connection)
        for note in results.fallback_notes():
            console.print(note, style="yellow")
        if run.status == "succeeded":
            _print_backtests(console, results)
    console.print(f"Published in {warehouse.database}")
    if warehouse.report.is_file():
        console.print(f"The report is {warehouse.report}")
    for build in warehouse.every_build:
        if build.is_written_to:
            console.print(f"What you wrote to an earlier build is still in {build.database}")


def _headline(run: RunRow) -> str:
    periods = counted(run.horizon or 0, "period")
    return f"Forecast {run.series:,} series, {periods} ahead. Frequency: {run.frequency}."


def _print_backtests(console: Console, results: Results) -> None:
    if not (leaders := results.table(_LEADERBOARD).to_pylist()):
        console.print("The history is too short for a backtest, so the forecasts are unverified.")
        return
    console.print("\nLeaderboard (skill is the share of seasonal naive's CRPS saved)")
    for row in leaders:
        row["model"] += " (published)" * row.pop("is_published")
        if share := row.pop("fallback_share"):
            row["model"] += f", {max(share, 0.01):.0%} by {FALLBACK}"
    console.print(_table(leaders))
    for verdict in verdicts(results):
        console.print(f"{verdict.headline} {verdict.detail}\n", style="bold")
    console.print("Coverage of the published forecast in backtests")
    *tiers, overall = results.table(_COVERAGE).to_pylist()
    console.print(_table([*tiers, overall] if len(tiers) > 1 else [overall]))


def _table(rows: list[dict[str, Any]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for heading, form in (_COLUMNS[name] for name in rows[0]):
        table.add_column(heading, justify="right" if form else "left")
    for row in rows:
        table.add_row(*("" if v is None else format(v, _COLUMNS[k][1]) for k, v in row.items()))
    return table
