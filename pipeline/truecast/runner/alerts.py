"""The alerts that only a finished build can raise."""

from typing import Any

from truecast.quality.records import EXAMPLES, Alert, fingerprint_of
from truecast.warehouse.build import Build

MOST_FALSE_ALARMS = 0.02  # a run, for an exception to alert by itself


def drift_alerts(drift: list[dict[str, Any]]) -> list[Alert]:
    """One alert, which counts as unchanged while the same measures drift in the same tiers."""
    if not (drifting := [row for row in drift if row["is_drifting"]]):
        return []
    message = " ".join(row["message"] for row in drifting)
    identity = fingerprint_of("drift", sorted(f"{r['tier']} {r['measure']}" for r in drifting))
    return [Alert("drift", "warning", message, identity)]


def exception_alerts(build: Build) -> list[Alert]:
    """One alert with the top of the list, if any of it is all but sure to be no false alarm."""
    sure = "select unique_id, kind, ds::varchar from exceptions"
    sure += f" where false_alarms < {MOST_FALSE_ALARMS}"
    if not (grave := build.rows(f"{sure} order by rank limit 1000")):
        return []
    query = "select unique_id as series, message from exceptions where unique_id is not null"
    (found,) = build.rows(f"select count(*) as count from ({query})")
    message = f"Review {found['count']:,} series. The table exceptions lists them, largest first."
    top = build.rows(f"{query} order by rank limit {EXAMPLES}")
    return [Alert("exceptions", "warning", message, fingerprint_of("exceptions", grave), top)]
