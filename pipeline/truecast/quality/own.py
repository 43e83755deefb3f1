"""The user's own expectations."""

from typing import Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from truecast.core.errors import InputError
from truecast.quality.checks import CHECKS, Check
from truecast.quality.profiling.profile import Profile
from truecast.quality.records import CheckResult
from truecast.quality.suites import Outcome, Spec, validate
from truecast.quality.wording import examples_of


class Own(BaseModel, extra="allow"):
    """An entry of `expectations`. Keys other than these are the expectation's arguments."""

    type: str
    name: str
    table: Literal["observations", "series"] = "observations"
    blocking: bool = False

    @property
    def spec(self) -> Spec:
        return self.model_dump(exclude={"name", "table", "blocking"})


def own_results(profile: Profile) -> list[CheckResult]:
    entries = _parse(profile.settings.expectations)
    results: dict[str, CheckResult] = {}
    for table in {own.table for own in entries}:
        frame, suite = getattr(profile, table), [own for own in entries if own.table == table]
        outcomes = validate(frame, {own.name: own.spec for own in suite}, every_row=False)
        results |= {own.name: _result(own, outcomes[own.name], frame) for own in suite}
    return [results[own.name] for own in entries]


def _parse(entries: list[Spec]) -> list[Own]:
    parsed, names = [], {check.name for check in CHECKS}
    for number, entry in enumerate(entries, 1):
        try:
            own = Own.model_validate({"name": f"expectation_{number}"} | entry)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"Expectation {number}, {first['loc'][0]}: {first['msg']}.") from error
        if own.name in names:
            raise InputError(f"The name {own.name} is taken. Give expectation {number} another.")
        names.add(own.name)
        parsed.append(own)
    return parsed


def _result(own: Own, outcome: Outcome, frame: pd.DataFrame) -> CheckResult:
    arguments = ", ".join(f"{key}={value}" for key, value in (own.model_extra or {}).items())
    claim = f"Your expectation {own.type}({arguments})"
    check = Check(own.name, f"{claim} holds.", own.blocking)
    if outcome.passed:
        return check.result(None, expectation=own.spec)
    shown = {"unique_id", "ds", "y", *map(str, own.spec.values())}
    examples = examples_of(frame.iloc[outcome.rows][[name for name in frame if name in shown]])
    found = (
        f"for {outcome.failures:,} of {len(frame):,} {own.table}"
        if outcome.rows
        else f"with {str(outcome.observed)[:200]}"
    )
    problem = f"{claim} fails {found}. Correct the data, or the expectation."
    facts = {"expectation": own.spec, "failures": outcome.failures, "examples": examples}
    return check.result(problem, facts, **facts)
