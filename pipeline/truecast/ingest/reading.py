"""What reading a file yields: the panel, how it was read, and what was wrong with it."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from truecast.core.errors import InputError
from truecast.core.panel import Panel

FindingKind = Literal[
    "unreadable_values", "conflicting_duplicates", "repeated_rows", "stray_dates", "skipped_rows"
]
BLOCKING: tuple[FindingKind, ...] = ("unreadable_values", "conflicting_duplicates")


@dataclass(frozen=True)
class Finding:
    """Rows that did not go into the panel as they stood."""

    kind: FindingKind
    count: int
    message: str  # what happened and what to do about it
    examples: list[dict[str, str]]
    rows: pd.DataFrame  # the first of them, with any that they clash with


@dataclass(frozen=True)
class Reading:
    panel: Panel
    rows: int
    summary: dict[str, str]  # how it was read, in words: columns, frequency, span, decisions
    findings: list[Finding]
    # The settings that would read other data in the same way.
    inferred: dict[str, object] = field(default_factory=dict)
    time_columns: list[str] = field(default_factory=list)
    value_columns: list[str] = field(default_factory=list)

    def sound_panel(self) -> Panel:
        """The panel, unless a finding would make its forecasts wrong."""
        for finding in self.findings:
            if finding.kind in BLOCKING:
                raise InputError(finding.message)
        return self.panel
