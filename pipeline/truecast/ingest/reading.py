"""What reading a file yields: the panel, how it was read, and what was wrong with it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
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
    problem: str  # what happened and what to do about it, with {count} and {example} in it
    examples: list[dict[str, str]]
    rows: pd.DataFrame  # the first of them, with any that they clash with

    @property
    def message(self) -> str:
        cells = (item for example in self.examples[:1] for item in example.items())
        first = ", ".join(cell if name == "row" else f"{name} {cell}" for name, cell in cells)
        counts = self.problem.replace("{count}", counted(self.count, "row"))
        return counts.replace("{example}", first)


@dataclass(frozen=True)
class Note:
    topic: str
    text: str  # with {} for each count
    counts: Counter[str]  # by noun
    example: str

    def __str__(self) -> str:
        counts = [counted(count, noun) for noun, count in self.counts.items()]
        return (self.text.format(*counts) if counts else self.text) + self.example


@dataclass
class Report:
    """What the steps of a reading have to tell."""

    notes: list[Note] = field(default_factory=list)  # columns, frequency, span and decisions
    findings: list[Finding] = field(default_factory=list)
    # The settings that would read other data in the same way.
    inferred: dict[str, object] = field(default_factory=dict)
    # Whatever else was judged from all the rows, under a few words that name it.
    judged: dict[str, object] = field(default_factory=dict)
    has_shared_rows: bool = False  # with no id, so that their covariates hold for every series
    value_columns: list[str] = field(default_factory=list)
    integer_keys: list[str] = field(default_factory=list)  # a panel holds every key as text

    @property
    def is_blocked(self) -> bool:
        return any(finding.kind in BLOCKING for finding in self.findings)

    @property
    def summary(self) -> dict[str, str]:
        topics = dict.fromkeys(note.topic for note in self.notes)
        return {t: "; ".join(str(note) for note in self.notes if note.topic == t) for t in topics}

    def note(
        self, topic: str, text: str, counts: dict[str, int] | None = None, example: str = ""
    ) -> None:
        self.notes.append(Note(topic, text, Counter(counts), example))

    def flag(
        self,
        kind: FindingKind,
        rows: np.ndarray,
        problem: str,
        example: Callable[[int], dict[str, str]],
        clashing: pd.DataFrame | None = None,
    ) -> None:
        """Record a problem with these rows, if any."""
        if len(rows):
            examples = [example(int(row)) for row in rows[:EXAMPLES]]
            shown = pd.DataFrame(examples) if clashing is None else clashing
            self.findings.append(Finding(kind, len(rows), problem, examples, shown))

    @staticmethod
    def merged(reports: list[Report]) -> Report:
        """Of readings that agree. Counts add up, and otherwise the first one speaks for all."""
        notes: dict[tuple, Note] = {}
        findings: dict[tuple, Finding] = {}
        for note in (note for report in reports for note in report.notes):
            if had := notes.get(key := (note.topic, note.text if note.counts else "")):
                note = replace(had, counts=had.counts + note.counts)
            notes[key] = note
        for found in (finding for report in reports for finding in report.findings):
            if known := findings.get(key := (found.kind, found.problem)):
                examples = (known.examples + found.examples)[:EXAMPLES]
                found = replace(known, count=known.count + found.count, examples=examples)
            findings[key] = found
        return replace(reports[0], notes=[*notes.values()], findings=[*findings.values()])


@dataclass(kw_only=True)
class Reading(Report):
    panel: Panel

    def sound_panel(self) -> Panel:
        """The panel, unless a finding would make its forecasts wrong."""
        for finding in self.findings:
            if finding.kind in BLOCKING:
                raise InputError(finding.message)
        return self.panel
