"""How a run is put on record and made known, whether it succeeded, failed or was killed."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa

from truecast import quality
from truecast.core.errors import InputError, SinkError, cause_of
from truecast.core.files import remove, replacing
from truecast.quality.records import Alert, CheckResult
from truecast.report.pages import publish_report
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.pruning import prune_builds
from truecast.warehouse.publishing import publish_last_good
from truecast.warehouse.record import SCHEMAS, RunRow

KILLED = "It was cut off before it could say why: killed, out of memory or out of disk space."
KILLED_LATE = "The run was cut off after it published, so a sink may lack it. Run `truecast sink`."
UNFINISHED = "The run ended before it published."
_NO_ALERTS = SCHEMAS["alerts"].empty_table()


def require_record(warehouse: Warehouse, run_id: str, source: str) -> None:
    """A run cannot be put on a damaged record, but it can still alert."""
    try:
        warehouse.record.require_whole()
    except InputError as error:
        alerts = [quality.failure_alert(str(error))]
        quality.deliver(alerts, _NO_ALERTS, run_id=run_id, source=source, since=None)
        raise


def begin(warehouse: Warehouse, row: RunRow) -> None:
    """Leave a note that only a proper ending removes."""
    warehouse.record.write_run(row)
    with replacing(warehouse.unfinished) as draft:
        draft.write_text(row.run_id)


def report(warehouse: Warehouse, row: RunRow, alerts: list[Alert]) -> None:
    """Alerts go out before anything is written, so that a full disk cannot silence them."""
    record = warehouse.record
    successes = [r for r in record.runs if r.status == "succeeded" and r.run_id != row.run_id]
    delivered = quality.deliver(
        alerts,
        record.read("alerts"),
        run_id=row.run_id,
        source=row.source,
        since=successes[-1].started_at if successes else None,
        is_replay=bool(row.as_of),
    )
    row.finished_at = datetime.now(UTC)
    record.write("alerts", row.run_id, delivered)
    record.write_run(row)


def end(
    warehouse: Warehouse,
    row: RunRow,
    checks: list[CheckResult],
    error: BaseException | None,
) -> None:
    alerts = quality.alerts_from(checks)
    if warehouse.published == warehouse.build(row.run_id):
        warehouse.unfinished.unlink()
        if isinstance(error, SinkError):
            _report_sinks(warehouse, row, str(error))
    elif not isinstance(error, Exception):  # cancelled, or only some steps were asked for
        _give_up(warehouse, unfinished(row), alerts)
    else:
        row.status = "stopped" if isinstance(error, InputError) else "failed"
        row.message = cause_of(error, warehouse.root)
        if isinstance(error, SinkError):  # the sinks were all that it was asked for
            alerts = [quality.sink_alert(row.message, row.run_id)]
        elif not any(check.stops_run for check in checks):
            alerts.insert(0, quality.failure_alert(row.message.replace(row.run_id, "RUN")))
        _give_up(warehouse, row, alerts)
        show_in_sql(warehouse, row)
    prune_builds(warehouse)


def _report_sinks(warehouse: Warehouse, row: RunRow, message: str) -> None:
    """The run's build is sealed already, so this alert reaches SQL in a copy of it."""
    alerts, record = [quality.sink_alert(message, row.run_id)], warehouse.record
    sent = quality.deliver(alerts, _NO_ALERTS, run_id=row.run_id, source=row.source, since=None)
    record.write("alerts", row.run_id, pa.concat_tables([record.read("alerts", row.run_id), sent]))
    show_in_sql(warehouse, replace(row, run_id=f"{row.run_id}-alerted"))


def unfinished(row: RunRow) -> RunRow:
    return replace(row, status="interrupted", message=UNFINISHED)


def _give_up(warehouse: Warehouse, row: RunRow, alerts: list[Alert]) -> None:
    """Take back what the run had begun to publish, and put its end on record."""
    remove(warehouse.build(row.run_id).folder)
    warehouse.record.forget_forecasts(row.run_id)
    warehouse.record.path("overrides", row.run_id).unlink(missing_ok=True)
    report(warehouse, row, alerts)
    warehouse.unfinished.unlink(missing_ok=True)


def show_in_sql(warehouse: Warehouse, row: RunRow) -> None:
    """If what broke the run breaks this too, the record holds it all for the next build."""
    with suppress(Exception):
        publish_last_good(warehouse, warehouse.build(row.run_id))
        publish_report(warehouse)


def settle_killed_run(warehouse: Warehouse) -> RunRow | None:
    """End the run that held the lock last, if it could not do so itself."""
    row = warehouse.unfinished_run
    if row is None:
        run_id, last = warehouse.unfinished_id, warehouse.record.last_success
        warehouse.unfinished.unlink(missing_ok=True)
        if last and last.run_id == run_id and last.has_sinks:
            _report_sinks(warehouse, last, KILLED_LATE)
        return None
    row.status, row.message = "interrupted", KILLED
    _give_up(warehouse, row, [quality.failure_alert(KILLED)])
    return row
