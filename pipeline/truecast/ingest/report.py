"""What the steps of a reading have to tell the user."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from truecast.core.wording import counted
from truecast.ingest.reading import BLOCKING, Finding, FindingKind

EXAMPLES = 5  # rows kept for each finding


@dataclass
class Report:
    summary: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    inferred: dict[str, object] = field(default_factory=dict)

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
