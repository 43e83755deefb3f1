"""The built-in checks as Great Expectations' expectations, and their outcomes in words."""

from dataclasses import replace
from datetime import timedelta

import pandas as pd

from truecast.ingest.reading import Reading
from truecast.quality.checks import Check, Threshold
from truecast.quality.profiling.profile import Profile
from truecast.quality.records import EXAMPLES, CheckResult
from truecast.quality.suites import Spec, validate
from truecast.quality.tolerance import raised_limit
from truecast.quality.wording import examples_of

_UNIQUE = {"conflicting_duplicates": ["unique_id", "ds"], "repeated_rows": ["unique_id", "ds", "y"]}
_CENTURY = 36_500  # days


def reading_result(check: Check, reading: Reading) -> CheckResult:
    """On the rows that the reading set aside, as all the others are known to pass."""
    found = [finding for finding in reading.findings if finding.kind == check.name]
    spec = _expect("table_row_count_to_equal", value=0)
    if columns := _UNIQUE.get(check.name):
        spec = _expect("compound_columns_to_be_unique", column_list=columns)
    rows = pd.concat([each.rows for each in found]) if found else pd.DataFrame(columns=columns)
    if validate(rows, {check.name: spec}, every_row=False)[check.name].passed:
        return check.result(None, expectation=spec)
    examples = [row for each in found for row in each.examples][:EXAMPLES]
    count, message = sum(each.count for each in found), " ".join(each.message for each in found)
    # Line numbers move as a file grows, while the problem stays.
    identity = count, [{**row, "row": "", "line": ""} for row in examples]
    return check.result(message, identity, failures=count, examples=examples, expectation=spec)


def threshold_results(profile: Profile, checks: list[Threshold]) -> list[CheckResult]:
    """Results for those of the checks that there is something to judge by."""
    results = []
    for check in checks:
        if (rows := getattr(profile, check.table)) is None or not (spec := _spec(check, profile)):
            continue
        outcome = validate(rows[[spec["column"]]], {check.name: spec}, True)[check.name]
        broken, among = rows.iloc[outcome.rows or slice(None)], profile.size_of(check.table)
        result = check.result(None) if outcome.passed else _failed(check, broken, among)
        results.append(replace(result, expectation=spec))
    return results


def _spec(check: Threshold, profile: Profile) -> Spec | None:
    limit, rows = check.limit(profile.settings), getattr(profile, check.table)
    match check.name:
        case "freshness":
            if (limit := profile.max_age_days) is None:
                return None
            oldest = rows.last_ds[0] + timedelta(days=rows.age_days[0] - min(limit, _CENTURY))
            return _expect("column_max_to_be_between", column="last_ds", min_value=oldest)
        case "volume_change":
            before, appended = int(rows.values_before[0]), int(rows.appended[0])
            bounds = dict(min_value=before / limit, max_value=before * limit + appended)
            return _expect("column_sum_to_be_between", column="values_now", **bounds)
        case "vanished_series":
            return _expect("column_values_to_not_be_null", column="found_id")
    among, share = profile.size_of(check.table), profile.settings.tolerated_share
    limit = raised_limit(check, rows, among, limit, share)
    return _expect("column_values_to_be_between", column=check.column, max_value=limit)


def _expect(what: str, **arguments: object) -> Spec:
    return {"type": f"expect_{what}", **arguments}


def _failed(check: Threshold, broken: pd.DataFrame, among: int) -> CheckResult:
    worst = broken.nlargest(EXAMPLES, check.column) if check.column else broken
    examples = examples_of(worst[["unique_id", *check.shows]] if check.shows else worst)
    message = check.problem.format(series=f"{len(broken):,} of {among:,} series", **examples[0])
    message += f", or raise {check.setting}." if check.setting else "."
    facts, shown = broken.filter(["unique_id", check.since]), examples if check.shows else []
    identity = pd.util.hash_pandas_object(facts, index=False).sum()
    return check.result(message, identity, failures=len(broken), examples=shown)
