"""Checks on the data, and alerts. Great Expectations and Apprise load only when first used."""

from truecast.quality.alerting.alerts import alerts_from, failure_alert, sink_alert
from truecast.quality.alerting.delivery import deliver
from truecast.quality.gate import check, unreadable_file

__all__ = ["alerts_from", "check", "deliver", "failure_alert", "sink_alert", "unreadable_file"]
