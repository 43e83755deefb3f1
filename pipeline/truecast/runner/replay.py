"""Replays of past deliveries: which may be published, and which dates there are to replay."""

import numpy as np

from truecast.core.calendar import DAY
from truecast.core.settings import Settings
from truecast.core.settings.reading import end_of
from truecast.runner.run import Run
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.record import RunRow
from truecast.warehouse.store import published_panel

FEWEST = 8  # deliveries to offer, where a year has fewer
SHORTEST = 3  # periods of history
# These are of today's forecast, so a replay of the last run's settings leaves them out.
OF_TODAY = ("overrides", "stock", "against")


def stands_aside(run: Run) -> bool:
    """Whether it only goes on record: a replay takes the place of none but an earlier replay."""
    if not run.row.as_of:
        return False
    others = (row for row in reversed(run.warehouse.record.runs) if row.run_id != run.row.run_id)
    shown = next((row for row in others if row.status == "succeeded"), None)
    if shown is None:
        return False
    return not shown.as_of or bool(end_of(shown.as_of) > end_of(run.row.as_of))


def for_checks(settings: Settings) -> Settings:
    """Its data is old by design."""
    skipped = [*settings.skip_checks, "freshness"] if settings.as_of else settings.skip_checks
    return settings.model_copy(update={"skip_checks": skipped})


def past_deliveries(warehouse: Warehouse) -> list[str]:
    """The last day of each period in the year before the published one, and at most one a week."""
    if (panel := published_panel(warehouse)) is None or panel.calendar.unit == "step":
        return []
    calendar, end = panel.calendar, panel.common_end
    first = max(end - max(round(calendar.periods_a_year), FEWEST), panel.starts.min() + SHORTEST)
    nexts = calendar.beginnings(np.arange(first, end) + 1).tz_localize(None)
    days = (nexts.normalize() - DAY).unique()
    is_weekly = calendar.periods_a_year < 60
    return list(days[is_weekly | (days.day_name() == "Sunday")].strftime("%Y-%m-%d"))


def replay_in_words(run: RunRow) -> str:
    if run.status == "succeeded":
        return f"This replay as of {run.as_of} is published until a later run, and goes to no sink."
    return (
        f"This replay as of {run.as_of} is on record, and counts in the tables of live accuracy "
        "and revisions. The published forecasts are as they were."
    )
