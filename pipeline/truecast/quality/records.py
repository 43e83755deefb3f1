"""What the checks and alerts leave behind, and the tables that keep it."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

import pyarrow as pa

Severity = Literal["error", "warning"]

EXAMPLES = 10  # rows kept for each problem

_MOMENT = pa.timestamp("us", tz="UTC")
_NAMES = pa.list_(pa.string())

# One row for each check of each run.
CHECKS_SCHEMA = pa.schema(
    {
        "run_id": pa.string(),
        "checked_at": _MOMENT,
        "check_name": pa.string(),
        "passed": pa.bool_(),  # null if the check did not run
        "blocking": pa.bool_(),
        "failures": pa.int64(),  # how many series or rows broke the expectation
        "message": pa.string(),
        "expectation": pa.string(),  # JSON: Great Expectations' type and arguments
        "examples": pa.string(),  # JSON: a list of rows
    }
)
# One row for each alert of each run, sent or not.
ALERTS_SCHEMA = pa.schema(
    {
        "run_id": pa.string(),
        "recorded_at": _MOMENT,
        "raised_at": _MOMENT,  # earlier than that for a retry
        "name": pa.string(),  # a check's name, drift or run_failed
        "severity": pa.string(),  # error (the run stopped) or warning
        "message": pa.string(),
        "examples": pa.string(),  # JSON: a list of rows
        "fingerprint": pa.string(),  # the same for as long as the problem is
        "status": pa.string(),  # sent, unchanged, failed, no_address or replay
        "is_retry": pa.bool_(),  # an earlier run's alert, here only because its delivery failed
        "delivered_to": _NAMES,  # labels of the addresses that know of it, never the addresses
        "delivery_error": pa.string(),
    }
)


def fingerprint_of(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool | None  # None if the check did not run
    blocking: bool
    message: str  # what was found, and what to do about it
    failures: int = 0
    examples: list[dict[str, str]] = field(default_factory=list)
    expectation: dict[str, Any] | None = None
    fingerprint: str = ""

    @property
    def failed(self) -> bool:
        return self.passed is False

    @property
    def stops_run(self) -> bool:
        return self.blocking and self.failed


@dataclass(frozen=True)
class Alert:
    name: str
    severity: Severity
    message: str  # what happened, and what to do about it
    fingerprint: str
    examples: list[dict[str, str]] = field(default_factory=list)


def checks_table(results: list[CheckResult], run_id: str) -> pa.Table:
    now = datetime.now(UTC)
    rows = [
        vars(result)
        | {
            "run_id": run_id,
            "checked_at": now,
            "check_name": result.name,
            "expectation": result.expectation and json.dumps(result.expectation, default=str),
            "examples": json.dumps(result.examples, ensure_ascii=False),
        }
        for result in results
    ]
    return pa.Table.from_pylist(rows, CHECKS_SCHEMA)
