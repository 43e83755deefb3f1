"""What reading a file yields: the panel, how it was read, and what was wrong with it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.wording import counted

FindingKind = Literal[
    "unreadable_values", "conflicting_duplicates", "repeated_rows", "stray_dates", "skipped_rows"
]
BLOCKING: tuple[FindingKind, ...] = ("unreadable_values", "conflicting_duplicates")
EXAMPLES = 5  # rows kept for each finding


@dataclass(frozen=True)
class Finding:
    """Rows that did not go into the panel as they stood."""

    kind: FindingKind
    count: int
    message: str  # what happened and what to do about it
    examples: list[dict[str, str]]
    rows: pd.DataFrame  # the first of them, with any that they clash with


@dataclass
class Report:
    """What the steps of a reading have to tell."""

    summary: dict[str, str] = field(default_factory=dict)  # columns, frequency, span and decisions
    findings: list[Finding] = field(default_factory=list)
    # The settings that would read other data in the same way.
    inferred: dict[str, object] = field(default_factory=dict)
    value_columns: list[str] = field(default_factory=list)
    integer_keys: list[str] = field(default_factory=list)  # a panel holds every key as text

    @property
    def is_blocked(self) -> bool:
        return any(finding.kind in BLOCKING for finding in self.findings)

    def note(self, topic: str, text: str) -> None:
        self.summary[topic] = "; ".join(filter(None, [self.summary.get(topic), text]))

    def flag(
        self,
        kind: FindingKind,
        rows: np.ndarray,
        problem: str,
        example: Callable[[int], dict[str, str]],
        clashing: pd.DataFrame | None = None,
    ) -> None:
        """Record a problem with these rows, if any. Its text has {count} and {example} in it."""
        if not len(rows):
            return
        examples = [example(int(row)) for row in rows[:EXAMPLES]]
        first = ", ".join(
            cell if name == "row" else f"{name} {cell}" for name, cell in examples[0].items()
        )
        message = problem.replace("{count}", counted(len(rows), "row")).replace("{example}", first)
        shown = pd.DataFrame(examples) if clashing is None else clashing
        self.findings.append(Finding(kind, len(rows), message, examples, shown))


@dataclass(kw_only=True)
class Reading(Report):
    panel: Panel

    def sound_panel(self) -> Panel:
        """The panel, unless a finding would make its forecasts wrong."""
        for finding in self.findings:
            if finding.kind in BLOCKING:
                raise InputError(finding.message)
        return self.panel
