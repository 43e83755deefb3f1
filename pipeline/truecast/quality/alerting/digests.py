"""A run's alerts as one plain-text message."""

import json
from typing import Any

import pyarrow as pa

from truecast.core.wording import counted, printable, shortened

Row = dict[str, Any]  # of the `alerts` table

SHOWN = 5  # examples for each alert


def digest(alerts: pa.Table) -> str:
    """What to print at the end of a run: its alerts, and any delivery that failed."""
    rows = alerts.to_pylist()
    errors = sorted({row["delivery_error"] for row in rows if row["delivery_error"]})
    notes = [f"Not delivered, and tried again on the next run: {error}" for error in errors]
    return "\n\n".join([*map(paragraph, rows), *notes])


def title(rows: list[Row]) -> str:
    """Holds none of the user's text, as it becomes a mail header."""
    stopped = any(row["severity"] == "error" and not row["is_retry"] for row in rows)
    return f"truecast: {counted(len(rows), 'alert')}{', the run stopped' * stopped}"


def body(rows: list[Row], source: str, run_id: str) -> str:
    """The gravest first, as a text message holds only the start."""
    rows = sorted(rows, key=lambda row: (row["is_retry"], row["severity"] != "error"))
    footer = f"Run {run_id} on {_line(source, 200)}\nMore examples are in the alerts table."
    return "\n\n".join([*map(paragraph, rows), footer])


def paragraph(row: Row) -> str:
    earlier = f", from the run of {row['raised_at']:%Y-%m-%d %H:%M} UTC" * row["is_retry"]
    lines = [_line(f"{row['severity'].upper()} {row['name']}{earlier}: {row['message']}", 1000)]
    for example in json.loads(row["examples"])[:SHOWN]:
        lines.append("  " + ", ".join(_line(f"{k}: {v}", 200) for k, v in example.items())[:300])
    return "\n".join(lines)


def _line(text: str, most: int) -> str:
    return shortened(printable(text), most)
