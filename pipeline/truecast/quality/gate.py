"""Every check on one reading."""

from dataclasses import replace
from datetime import datetime

from truecast.errors import InputError
from truecast.ingest.reading import BLOCKING, Reading
from truecast.panel import Panel
from truecast.quality.checks import CEILINGS, CHECKS, OWN, SCHEMA, Check
from truecast.quality.profiling.profile import Profile
from truecast.quality.records import EXAMPLES, CheckResult, fingerprint_of
from truecast.settings import QualitySettings


def check(
    reading: Reading,
    previous: Panel | None,
    settings: QualitySettings,
    watched_since: datetime | None = None,
) -> list[CheckResult]:
    """A result for each of `CHECKS`, then one for each of the user's expectations.

    `previous` is what the last published run read, and `watched_since` when the first run began.
    """
    # These import Great Expectations, which takes seconds.
    from truecast.quality.ceilings import table_results
    from truecast.quality.own import own_results

    _refuse_unknown_checks(settings)
    profile = Profile(reading, previous, settings, watched_since)
    # An unsound panel would raise false alarms, and on an empty one every expectation would pass.
    is_sound = len(reading.panel) > 0 and not any(f.kind in BLOCKING for f in reading.findings)
    wanted = [
        ceiling
        for ceiling in CEILINGS
        if ceiling.name not in settings.skip_checks and (is_sound or ceiling.table == "findings")
    ]
    results = [_schema_result(reading)]
    for table in {ceiling.table for ceiling in wanted}:
        results += table_results(profile, table, [c for c in wanted if c.table == table])
    own = own_results(profile) if is_sound else []
    results += [_sum_up(summary, own) for summary in OWN]
    named = {result.name: result for result in results}
    for name in named.keys() & settings.blocking_checks:
        named[name] = replace(named[name], blocking=True)
    return [named.get(each.name) or _not_run(each) for each in CHECKS] + own


def schema_failure(error: InputError) -> CheckResult:
    """The result for a file that gave no panel at all."""
    fingerprint = fingerprint_of(SCHEMA.name, str(error))
    return CheckResult(SCHEMA.name, False, True, str(error), failures=1, fingerprint=fingerprint)


def _schema_result(reading: Reading) -> CheckResult:
    if len(reading.panel) == 0:
        return schema_failure(InputError("No series has a value that can be read."))
    return CheckResult(SCHEMA.name, True, True, SCHEMA.description)


def _refuse_unknown_checks(settings: QualitySettings) -> None:
    known = [ceiling.name for ceiling in CEILINGS if not ceiling.blocking]
    for name in settings.skip_checks + settings.blocking_checks:
        if name not in known:
            raise InputError(
                f"{name} is not a warning check. "
                f"skip_checks and blocking_checks take {', '.join(known)}."
            )


def _not_run(check: Check) -> CheckResult:
    return CheckResult(check.name, True, check.blocking, "Not run: off, or nothing to judge by.")


def _sum_up(summary: Check, own: list[CheckResult]) -> CheckResult:
    results = [result for result in own if result.blocking == summary.blocking]
    if not results:
        return _not_run(summary)
    failed = [result for result in results if not result.passed]
    return CheckResult(
        summary.name,
        passed=not failed,
        blocking=summary.blocking,
        message=" ".join(result.message for result in failed) or summary.description,
        failures=len(failed),
        examples=[row for result in failed for row in result.examples][:EXAMPLES],
    )
