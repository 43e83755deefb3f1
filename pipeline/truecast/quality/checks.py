"""The built-in checks, each on a table of the profile."""

from dataclasses import dataclass
from typing import Any

from truecast.core.settings import QualitySettings
from truecast.quality.records import CheckResult, fingerprint_of


@dataclass(frozen=True)
class Tolerance:
    """What chance alone does to a score in a large panel."""

    power: float = 1  # how fast its largest value grows with the number of series
    is_churn: bool = False  # any number of series may do this, one by one
    by_fading: bool = False  # a discontinued series does this


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    blocking: bool = False

    def result(self, problem: str | None, identity: object = None, **found: Any) -> CheckResult:
        """A problem's `identity` stays the same for as long as the problem does."""
        if problem:
            key = fingerprint_of(self.name, problem if identity is None else identity)
            found = {"failures": 1, "fingerprint": key} | found
        message = problem or self.description
        return CheckResult(self.name, not problem, self.blocking, message, **found)


@dataclass(frozen=True, kw_only=True)
class Threshold(Check):
    table: str
    column: str = ""  # the score to hold under the threshold, unless it has its own expectation
    setting: str | None = None  # the threshold is 0 without one
    tolerance: Tolerance | None = None
    problem: str
    shows: tuple[str, ...] = ()  # the columns of an example, after the id
    since: str | None = None  # the column that dates the problem, so that a new one can be told

    def limit(self, settings: QualitySettings) -> Any:
        return getattr(settings, self.setting) if self.setting else 0


SCHEMA = Check("schema", "The file holds dated numeric series.", blocking=True)
SAME_DATA_SET = Check("same_data_set", "The file holds the warehouse's data set.", blocking=True)
ON_READING = (
    Check("unreadable_values", "Every value can be read.", blocking=True),
    Check("conflicting_duplicates", "No series has two values for one date.", blocking=True),
    Check("repeated_rows", "No row appears twice."),
    Check("stray_dates", "No date lies far from all others."),
    Check("skipped_rows", "No row of data was left out."),
)
THRESHOLDS = (
    Threshold(
        "latest_date",
        "The data reaches as far as what is published.",
        True,
        table="losses",
        column="periods_earlier",
        problem="This file ends earlier than the one published here: most or all of its series "
        "end by {last_ds}, not on {published_ds}. Check that it is the latest export. To publish "
        "it all the same, run once with --accept-loss",
        since="last_ds",
    ),
    Threshold(
        "lost_values",
        "The file still holds the values that are published.",
        True,
        table="losses",
        column="lost_share",
        setting="max_lost_share",
        problem="This file has lost {lost_percent} of the values already published, in "
        "{lossy_series} series such as {worst_series}. Check for a cut-off or filtered export. "
        "To publish it all the same, run once with --accept-loss",
        since="lost_share",
    ),
    Threshold(
        "gaps",
        "Few dates lack a value.",
        table="suspects",
        column="gap_share",
        setting="max_gap_share",
        tolerance=Tolerance(power=0.5),
        problem="Many dates lack a value in {series}. They are filled for fitting, so the "
        "forecasts rest on less than it seems. Check that the export is complete",
        shows=("gaps", "length"),
    ),
    Threshold(
        "freshness",
        "The data reaches close to today.",
        table="file",
        setting="max_age_days",
        problem="The data is stale: its latest period, {last_ds}, ended {age_days} days ago. "
        "Check the job that writes the file",
        since="last_ds",
    ),
    Threshold(
        "stalled_series",
        "No series has lately fallen behind the others.",
        table="suspects",
        column="periods_behind",
        setting="max_periods_behind",
        tolerance=Tolerance(is_churn=True),
        problem="The latest periods are missing from {series}. Check whether they were "
        "discontinued or their feed has stopped",
        shows=("last_ds", "periods_behind"),
        since="last_ds",
    ),
    Threshold(
        "stuck_values",
        "No series that used to vary repeats one value.",
        table="suspects",
        column="stuck_run",
        setting="max_stuck_run",
        tolerance=Tolerance(power=0.3, by_fading=True),
        problem="One value repeats, as a frozen feed's would, in {series}. Repair the feed "
        "and blank what it did not measure",
        shows=("stuck_ds", "stuck_y", "stuck_run"),
        since="stuck_ds",
    ),
    Threshold(
        "outliers",
        "No value lies far beyond the rest of its series.",
        table="suspects",
        column="outlier_ratio",
        setting="max_outlier_ratio",
        tolerance=Tolerance(),
        problem="A value lies far beyond all others in {series}. Correct or blank it if it is "
        "a mistake",
        shows=("outlier_ds", "outlier_y", "outlier_ratio"),
        since="outlier_ds",
    ),
    Threshold(
        "level_shift",
        "No series has lately collapsed or jumped as never before.",
        table="suspects",
        column="shift_factor",
        setting="max_level_shift",
        tolerance=Tolerance(by_fading=True),
        problem="The level has collapsed or jumped as never before in {series}. Check for an "
        "incomplete period or a change of units",
        shows=("shift_ds", "shift_y", "shift_factor"),
        since="shift_ds",
    ),
    Threshold(
        "total_shift",
        "The total of the series has not lately collapsed or jumped as never before.",
        table="file",
        column="total_shift",
        setting="max_level_shift",
        problem="The total of the series went from {total_before} to {total_after} on {total_ds}, "
        "a step unlike any before. Check for an incomplete period or a change of units",
        since="total_ds",
    ),
    Threshold(
        "vanished_series",
        "Every series of the previous run is still there.",
        table="previous",
        problem="Gone since the previous run, and so without a forecast: {series}. Check "
        "for a filter or a renamed id in the export",
        shows=("last_ds",),
    ),
    Threshold(
        "rewritten_history",
        "Past values are as the previous run read them.",
        table="previous",
        column="rewritten",
        problem="Past values have changed or gone since the previous run in {series}. Check that "
        "this is the right file and that the revision is meant",
        shows=("rewritten_ds", "was", "now", "rewritten"),
        since="now",
    ),
    Threshold(
        "unit_change",
        "Past values are on the scale of the previous run.",
        table="previous",
        column="unit_change",
        setting="max_volume_change",
        problem="The whole history is on another scale than in the previous run in {series}. "
        "Check the units, and which column is read",
        shows=("rescaled_by",),
        since="unit_change",
    ),
    Threshold(
        "volume_change",
        "The file holds about as many values as in the previous run.",
        table="volume",
        setting="max_volume_change",
        problem="The file holds {values_now} values, where the previous run had {values_before}. "
        "Check for a cut-off or differently filtered export",
        since="values_now",
    ),
)
# Dagster declares its checks before any settings are known, so these two stand for the user's.
OWN = (
    Check("own_expectations", "Your own expectations hold."),
    Check("own_blocking_expectations", "Your own blocking expectations hold.", blocking=True),
)
CHECKS: tuple[Check, ...] = (SCHEMA, SAME_DATA_SET, *ON_READING, *THRESHOLDS, *OWN)
