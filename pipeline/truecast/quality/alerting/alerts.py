"""Alerts from what went wrong in a run."""

from truecast.quality.checks import OWN
from truecast.quality.records import Alert, CheckResult, Severity, fingerprint_of


def alerts_from(results: list[CheckResult]) -> list[Alert]:
    summaries = {check.name for check in OWN}
    return [_alert(r) for r in results if r.failed and r.name not in summaries]


def _alert(result: CheckResult) -> Alert:
    severity: Severity = "error" if result.blocking else "warning"
    fingerprint = fingerprint_of(result.fingerprint, severity)
    return Alert(result.name, severity, result.message, fingerprint, result.examples)


def failure_alert(cause: str) -> Alert:
    """For a run that ended in any way but success or a blocking check."""
    message = f"The run failed, and any earlier results stay published. {cause}"
    return Alert("run_failed", "error", message, fingerprint_of("run_failed", cause))


def sink_alert(message: str, run_id: str) -> Alert:
    """It is news each time, as each run's results are."""
    return Alert("sink_failed", "error", message, fingerprint_of("sink_failed", run_id))
