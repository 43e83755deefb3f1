"""Every check on one reading."""

from dataclasses import replace
from datetime import datetime

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import QualitySettings
from truecast.ingest.reading import BLOCKING, Reading
from truecast.quality.checks import (
    CHECKS,
    ON_READING,
    OWN,
    SAME_DATA_SET,
    SCHEMA,
    THRESHOLDS,
    Check,
)
from truecast.quality.identity import mismatch
from truecast.quality.profiling.profile import Profile
from truecast.quality.records import EXAMPLES, CheckResult, fingerprint_of


def check(
    reading: Reading,
    previous: Panel | None,
    settings: QualitySettings,
    watched_since: datetime | None = None,
    are_sums: bool = False,
) -> list[CheckResult]:
    """A result for each of `CHECKS`, then one for each of the user's expectations.

    `previous` is what the last published run read, and `watched_since` when the first run began.
    `are_sums` says that each value was added up from rows.
    """
    # These import Great Expectations, which takes seconds.
    from truecast.quality.built_in import reading_result, threshold_results
    from truecast.quality.own import own_results

    _refuse_unknown_checks(settings)
    profile = Profile(reading, previous, settings, watched_since, are_sums)
    wanted = [each for each in THRESHOLDS if each.name not in settings.skip_checks]
    results = [reading_result(c, reading) for c in ON_READING if c.name not in settings.skip_checks]
    is_blocked = any(result.stops_run for result in results)
    if len(reading.panel):
        results.append(_result(SCHEMA, None))
        if previous is not None and not is_blocked:
            results.append(_result(SAME_DATA_SET, mismatch(reading.panel, previous)))
    elif not is_blocked:
        results.append(_result(SCHEMA, "No series has a value that can be read."))
    if not any(result.stops_run for result in results):
        losses = threshold_results(profile, [c for c in wanted if c.table == "losses"])
        results += [replace(result, blocking=not settings.accept_loss) for result in losses]
    # On series that were misread, cut off or another data set's, the rest would raise false alarms.
    if cause := next((result.name for result in results if result.stops_run), None):
        return _completed(results, f"{cause} stopped the run first")

    results += threshold_results(profile, [c for c in wanted if c.table != "losses"])
    own = own_results(profile)
    results += [_sum_up(check, own) for check in OWN if check.blocking in {r.blocking for r in own}]
    results = [
        replace(result, blocking=True) if result.name in settings.blocking_checks else result
        for result in results
    ]
    return _completed(results, "it is off, or has nothing to judge by") + own


def unreadable_file(error: InputError) -> list[CheckResult]:
    """The results for a file that gave no panel at all."""
    return _completed([_result(SCHEMA, str(error))], f"{SCHEMA.name} stopped the run first")


def _result(check: Check, problem: str | None) -> CheckResult:
    if not problem:
        return CheckResult(check.name, True, check.blocking, check.description)
    fingerprint = fingerprint_of(check.name, problem)
    return CheckResult(check.name, False, check.blocking, problem, 1, fingerprint=fingerprint)


def _completed(results: list[CheckResult], reason: str) -> list[CheckResult]:
    """In the order of `CHECKS`, with the reason why any of them did not run."""
    named = {result.name: result for result in results}
    return [
        named.get(check.name)
        or CheckResult(check.name, None, check.blocking, f"Not run: {reason}.")
        for check in CHECKS
    ]


def _refuse_unknown_checks(settings: QualitySettings) -> None:
    known = [each.name for each in (*ON_READING, *THRESHOLDS) if each.name not in BLOCKING]
    for name in settings.skip_checks + settings.blocking_checks:
        if name not in known:
            raise InputError(
                f"{name} is not an optional check. "
                f"skip_checks and blocking_checks take {', '.join(known)}."
            )


def _sum_up(summary: Check, own: list[CheckResult]) -> CheckResult:
    failed = [result for result in own if result.blocking == summary.blocking and result.failed]
    return CheckResult(
        summary.name,
        passed=not failed,
        blocking=summary.blocking,
        message=" ".join(result.message for result in failed) or summary.description,
        failures=len(failed),
        examples=[row for result in failed for row in result.examples][:EXAMPLES],
    )
