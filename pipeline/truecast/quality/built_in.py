"""The built-in checks as Great Expectations' expectations, and their outcomes in words."""

import json

import pandas as pd

from truecast.ingest.reading import Reading
from truecast.quality.checks import Check, Threshold
from truecast.quality.profiling.profile import Profile
from truecast.quality.records import EXAMPLES, CheckResult, fingerprint_of
from truecast.quality.suites import Spec, validate
from truecast.quality.tolerance import raised_limit
from truecast.quality.wording import examples_of

_UNIQUE = {"conflicting_duplicates": ["unique_id", "ds"], "repeated_rows": ["unique_id", "ds", "y"]}
_CENTURY = 36_500  # days


def reading_result(check: Check, reading: Reading) -> CheckResult:
    """On the rows that the reading set aside, as all the others are known to pass."""
    findings = [found for found in reading.findings if found.kind == check.name]
    columns = _UNIQUE.get(check.name)
    rows = pd.concat([f.rows for f in findings]) if findings else pd.DataFrame(columns=columns)
    spec: Spec = {"type": "expect_table_row_count_to_equal", "value": 0}
    spec = (
        {"type": "expect_compound_columns_to_be_unique", "column_list": columns}
        if columns
        else spec
    )
    if validate(rows, {check.name: spec}, every_row=False)[check.name].passed:
        return _passed(check, spec)
    examples = [row for found in findings for row in found.examples][:EXAMPLES]
    failures = sum(found.count for found in findings)
    # Line numbers move as a file grows, while the problem stays.
    identity = failures, [{**row, "row": "", "line": ""} for row in examples]
    return _failed(check, spec, " ".join(f.message for f in findings), failures, examples, identity)


def threshold_results(profile: Profile, checks: list[Threshold]) -> list[CheckResult]:
    """Results for those of the checks that there is something to judge by, in a suite a table."""
    suites: dict[str, dict[Threshold, Spec]] = {}
    for check in checks:
        if getattr(profile, check.table) is not None and (found := _expectation(check, profile)):
            suites.setdefault(found[0], {})[check] = found[1]
    results = []
    for table, suite in suites.items():
        frame = getattr(profile, table)[list({spec["column"] for spec in suite.values()})]
        outcomes = validate(frame, {c.name: spec for c, spec in suite.items()}, every_row=True)
        for check, spec in suite.items():
            rows, outcome = getattr(profile, check.table), outcomes[check.name]
            broken = rows.iloc[outcome.rows] if outcome.rows else rows
            results.append(
                _passed(check, spec)
                if outcome.passed
                else _described(check, spec, broken, len(rows))
            )
    return results


def _expectation(check: Threshold, profile: Profile) -> tuple[str, Spec] | None:
    """With the table that it is on."""
    limit = getattr(profile.settings, check.setting) if check.setting else 0
    frame = getattr(profile, check.table)
    match check.name:
        case "freshness":
            if (limit := profile.max_age_days) is None:
                return None
            oldest = frame.last_ds[0] + pd.Timedelta(days=frame.age_days[0] - min(limit, _CENTURY))
            return "series", dict(
                type="expect_column_max_to_be_between", column="last_ds", min_value=oldest
            )
        case "volume_change":
            before, appended = int(frame.values_before[0]), int(frame.appended[0])
            bounds = dict(min_value=before / limit, max_value=before * limit + appended)
            return "series", dict(type="expect_column_sum_to_be_between", column="values", **bounds)
        case "vanished_series":
            return check.table, dict(type="expect_column_values_to_not_be_null", column="found_id")
    limit = raised_limit(check, frame, limit, profile.settings.tolerated_share)
    return check.table, dict(
        type="expect_column_values_to_be_between", column=check.column, max_value=limit
    )


def _described(check: Threshold, spec: Spec, broken: pd.DataFrame, among: int) -> CheckResult:
    worst = broken.nlargest(EXAMPLES, check.column) if check.column else broken
    examples = examples_of(worst[["unique_id", *check.shows]] if check.shows else worst)
    problem = check.problem.format(series=f"{len(broken):,} of {among:,} series", **examples[0])
    message = problem + (f", or raise {check.setting}." if check.setting else ".")
    facts = broken.filter(["unique_id", check.since])
    identity = pd.util.hash_pandas_object(facts, index=False).sum()
    return _failed(check, spec, message, len(broken), examples if check.shows else [], identity)


def _passed(check: Check, spec: Spec) -> CheckResult:
    return CheckResult(
        check.name,
        True,
        check.blocking,
        check.description,
        expectation=json.dumps(spec, default=str),
    )


def _failed(
    check: Check,
    spec: Spec,
    message: str,
    failures: int,
    examples: list[dict[str, str]],
    identity: object,
) -> CheckResult:
    expectation, key = json.dumps(spec, default=str), fingerprint_of(check.name, identity)
    return CheckResult(
        check.name, False, check.blocking, message, failures, examples, expectation, key
    )
