"""Checks on the data, and alerts. Great Expectations and Apprise load only when first used."""

from truecast.quality.alerts import alerts_from, failure_alert, warning
from truecast.quality.records import ALERTS_SCHEMA, CHECKS_SCHEMA, Alert, CheckResult, checks_table

__all__ = [
    "ALERTS_SCHEMA",
    "CHECKS_SCHEMA",
    "Alert",
    "CheckResult",
    "alerts_from",
    "checks_table",
    "failure_alert",
    "warning",
]
