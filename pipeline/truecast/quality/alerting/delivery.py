"""Who is told what: each address hears of a problem once, for as long as it lasts."""

import json
from datetime import UTC, datetime

import pyarrow as pa

from truecast.quality.alerting import digests
from truecast.quality.alerting.addresses import addresses, send
from truecast.quality.alerting.digests import Row
from truecast.quality.records import ALERTS_SCHEMA, Alert

MOST_RETRIES = 20  # so that a dead address does not pile up an ever longer digest


def deliver(
    alerts: list[Alert],
    past: pa.Table,
    *,
    run_id: str,
    source: str,
    since: datetime | None,
    is_replay: bool = False,
) -> pa.Table:
    """Sends one digest to each address with news, and gives this run's rows of `alerts`.

    `past` holds the earlier runs' rows, and `since` is when the last successful one began.
    A replay's alerts are old news, so they are only recorded.
    """
    history = [row for row in past.sort_by("recorded_at").to_pylist() if row["status"] != "replay"]
    told, now = _told(history, since), datetime.now(UTC)
    current = {
        alert.fingerprint: vars(alert)
        | {
            "raised_at": now,
            "examples": json.dumps(alert.examples, ensure_ascii=False),
            "is_retry": False,
            "delivered_to": told.get(alert.fingerprint, []),
        }
        for alert in alerts
    }
    recipients = [] if is_replay else addresses()
    owed = [row for row in _undelivered(history) if row["fingerprint"] not in current]
    rows = [*current.values(), *(owed[-MOST_RETRIES:] if recipients else [])]
    messages = {}
    for address in recipients:
        if news := [row for row in rows if address.label not in row["delivered_to"]]:
            messages[address] = digests.title(news), digests.body(news, source, run_id)
    errors = send(messages)
    labels = [address.label for address in recipients]
    stamp = {"run_id": run_id, "recorded_at": now}
    rows = [row | stamp | _outcome(row["delivered_to"], labels, errors) for row in rows]
    rows = [row | {"status": "replay"} for row in rows] if is_replay else rows
    return pa.Table.from_pylist(rows, ALERTS_SCHEMA)


def _told(history: list[Row], since: datetime | None) -> dict[str, list[str]]:
    """Who knows of each problem that has not gone away since.

    A stopped run may not have looked for a warning, so only a successful one clears it. An error
    is over as soon as any run gets past it.
    """
    return {
        row["fingerprint"]: row["delivered_to"]
        for row in history
        if not row["is_retry"]
        and (since is None or row["recorded_at"] >= since)
        and (row["severity"] == "warning" or row["run_id"] == history[-1]["run_id"])
    }


def _undelivered(history: list[Row]) -> list[Row]:
    """What the latest run that had an address failed to deliver, oldest first."""
    tried = [row for row in history if row["status"] != "no_address"]
    failed = [r for r in tried if r["status"] == "failed" and r["run_id"] == tried[-1]["run_id"]]
    return [row | {"is_retry": True} for row in sorted(failed, key=lambda row: row["raised_at"])]


def _outcome(told: list[str], labels: list[str], errors: dict[str, str]) -> Row:
    tried = [label for label in labels if label not in told]
    failed = [label for label in tried if label in errors]
    status = "failed" if failed else "sent" if tried else "unchanged" if labels else "no_address"
    return {
        "status": status,
        "delivered_to": told + [label for label in tried if label not in errors],
        "delivery_error": "; ".join(f"{label} {errors[label]}" for label in failed) or None,
    }
