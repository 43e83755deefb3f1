"""Every check on one reading."""

from dataclasses import replace
from datetime import datetime

from truecast.core import progress
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import QualitySettings
from truecast.ingest.reading import BLOCKING, Reading
from truecast.quality.checks import CHECKS, ON_READING, OWN, SAME_DATA_SET, SCHEMA, THRESHOLDS
from truecast.quality.identity import mismatch
from truecast.quality.profiling.division import Division
from truecast.quality.profiling.profile import Profile
from truecast.quality.records import EXAMPLES, CheckResult


def check(
    reading: Reading,
    previous: Panel | None,
    settings: QualitySettings,
    watched_since: datetime | None = None,
    are_sums: bool = False,
    follows: bool = True,
    division: Division | None = None,
) -> list[CheckResult]:
    """A result for each of `CHECKS`, then one for each of the user's expectations.

    `previous` is what the last published run read, and `watched_since` when the first run began.
    `are_sums` says that each value was added up from rows. Unless the reading `follows` the
    previous one, it need only be of the same data set.
    """
    # These import Great Expectations, which takes seconds.
    from truecast.quality.built_in import reading_result, threshold_results
    from truecast.quality.own import own_results

    _refuse_unknown_checks(settings)
    profile = Profile(
        reading.panel, previous if follows else None, settings, watched_since, are_sums, division
    )
    wanted = [each for each in THRESHOLDS if each.name not in settings.skip_checks]
    results = [reading_result(c, reading) for c in ON_READING if c.name not in settings.skip_checks]
    is_blocked = any(result.stops_run for result in results)
    if len(reading.panel):
        results.append(SCHEMA.result(None))
        if previous is not None and not is_blocked:
            results.append(SAME_DATA_SET.result(mismatch(reading.panel, previous)))
    elif not is_blocked:
        results.append(SCHEMA.result("No series has a value that can be read."))
    if not any(result.stops_run for result in results):
        with progress.part(0, 0.1):
            losses = threshold_results(profile, [c for c in wanted if c.table == "losses"])
        results += [replace(result, blocking=not settings.accept_loss) for result in losses]
    # On series that were misread, cut off or another data set's, the rest would raise false alarms.
    if cause := next((result.name for result in results if result.stops_run), None):
        return _completed(results, f"{cause} stopped the run first")

    with progress.part(0.1, 0.9):
        results += threshold_results(profile, [c for c in wanted if c.table != "losses"])
    own = own_results(profile)
    results += [_sum_up(own, blocking) for blocking in {result.blocking for result in own}]
    strict = settings.blocking_checks
    results = [replace(r, blocking=True) if r.name in strict else r for r in results]
    return _completed(results, "it is off, or has nothing to judge by") + own


def unreadable_file(error: InputError) -> list[CheckResult]:
    """The results for a file that gave no panel at all."""
    return _completed([SCHEMA.result(str(error))], f"{SCHEMA.name} stopped the run first")


def _completed(results: list[CheckResult], reason: str) -> list[CheckResult]:
    """In the order of `CHECKS`, with the reason why any of them did not run."""
    skipped = [CheckResult(c.name, None, c.blocking, f"Not run: {reason}.") for c in CHECKS]
    return list({result.name: result for result in (*skipped, *results)}.values())


def _refuse_unknown_checks(settings: QualitySettings) -> None:
    known = [each.name for each in (*ON_READING, *THRESHOLDS) if each.name not in BLOCKING]
    for name in settings.skip_checks + settings.blocking_checks:
        if name not in known:
            raise InputError(
                f"{name} is not an optional check. "
                f"skip_checks and blocking_checks take {', '.join(known)}."
            )


def _sum_up(own: list[CheckResult], blocking: bool) -> CheckResult:
    failed = [result for result in own if result.blocking == blocking and result.failed]
    examples = [row for result in failed for row in result.examples][:EXAMPLES]
    problems = " ".join(result.message for result in failed)
    return OWN[blocking].result(problems, failures=len(failed), examples=examples)
