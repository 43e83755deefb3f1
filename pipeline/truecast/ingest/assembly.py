"""From observations on a timeline to a panel."""

from dataclasses import dataclass, replace

import numpy as np

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ReadSettings
from truecast.core.wording import listed, quoted
from truecast.ingest.absences import meaning_of_absence
from truecast.ingest.cells.numbers import NumberFormat
from truecast.ingest.covariates import Covariates, as_static
from truecast.ingest.duplicates import Duplicates, place
from truecast.ingest.events import with_events
from truecast.ingest.grid import Grid
from truecast.ingest.launches import find_launches, with_launches
from truecast.ingest.observations import DROPPED, Observations
from truecast.ingest.reading import Report
from truecast.ingest.timing.timeline import Timeline


@dataclass(frozen=True)
class Draft:
    """A panel that lacks what depends on all the series, so that several can still be joined."""

    panel: Panel  # its static covariates are text
    is_new: np.ndarray  # by series: whether it is a new item
    form: NumberFormat

    def finished(self, settings: ReadSettings) -> Panel:
        static = {name: as_static(cells, self.form) for name, cells in self.panel.static.items()}
        panel = with_events(replace(self.panel, static=static), settings)
        if not self.is_new.any():
            return panel
        old, new = (panel.take(np.flatnonzero(rows)) for rows in (~self.is_new, self.is_new))
        return replace(old, new_items=new)


def assemble(
    seen: Observations,
    timeline: Timeline,
    form: NumberFormat,
    settings: ReadSettings,
    labels: list[str],
    report: Report,
) -> Draft:
    """`labels` are those of the static columns that are no covariates."""
    grid = Grid.around(seen, timeline, seen.y)
    launches = find_launches(seen, timeline, grid, settings)
    _report_empty_series(seen, grid.present | launches.present, report)
    grid, y = _values(seen, timeline, grid, settings, report)
    grid, y = with_launches(grid, y, launches)
    is_new = launches.present[grid.present]
    present = grid.present[:-1]
    covariates = Covariates(seen, timeline, grid, report)
    panel = Panel(
        ids=seen.ids[present],
        starts=grid.starts[grid.present],
        y=grid.ragged(y),
        calendar=timeline.calendar,
        keys={name: column[present] for name, column in seen.keys.items()},
        labels={name: covariates.label(name) for name in labels if name not in seen.keys},
        static={name: covariates.label(name) for name in settings.static if name not in labels},
        past=covariates.past(settings.past),
        known=covariates.known(settings.known),
        stockouts=covariates.stockouts(settings.stockout, y) if settings.stockout else None,
    )
    if settings.tier_column:
        tiers = covariates.label(settings.tier_column)
        if len(blank := panel.ids[(tiers == "") & ~is_new]):
            raise InputError(
                f"The column {quoted(settings.tier_column)} gives no tier for {listed(blank)}."
            )
        panel = replace(panel, given_tiers=tiers)
    return Draft(panel, is_new, form)


def _report_empty_series(seen: Observations, is_kept: np.ndarray, report: Report) -> None:
    if is_kept[:-1].all():
        return
    has_rows = np.zeros(len(is_kept), bool)
    has_rows[seen.series] = True
    has_rows[DROPPED] = False
    if len(empty := seen.ids[(has_rows & ~is_kept)[:-1]]):
        report.note("skipped", "{} without any value: ", {"series": len(empty)}, listed(empty, 3))


def _values(
    seen: Observations, timeline: Timeline, grid: Grid, settings: ReadSettings, report: Report
) -> tuple[Grid, np.ndarray]:
    """The values on their grid, which grows if absent dates turn out to be zeros."""
    slots = grid.slots(seen, timeline)
    y, crowded = place(seen, slots, grid.size)
    duplicates = Duplicates(seen, timeline, slots, crowded)
    duplicates.settle(y, settings, report)

    gaps = np.isnan(y)
    absent = gaps if settings.absent or not gaps.any() else _without_a_row(slots, grid)
    if blanks := int(gaps.sum() - absent.sum()):
        report.note("gaps", "{}: unknown", {"blank value": blanks})
    is_log = settings.combine == "sum" and (timeline.is_irregular or duplicates.are_transactions)
    if settings.absent:
        meaning, reason = settings.absent, "--absent says so"
    elif (absent.any() or is_log) and not report.is_blocked:
        names = seen.table.numbers[: len(seen.y) // len(seen.table)]
        meaning, reason = meaning_of_absence(grid.ragged(y), absent.mean(), names, is_log)
    else:
        return grid, y

    given, report.inferred["absent"] = grid.size - int(absent.sum()), meaning
    if meaning == "zero":
        y[absent] = 0
        grid, y = _with_zeros_to_the_end(grid, y)
    if count := grid.size - given:
        report.note("gaps", f"{{}}: {meaning}", {"absent date": count}, f", as {reason}")
    return grid, y


def _without_a_row(slots: np.ndarray, grid: Grid) -> np.ndarray:
    absent = np.ones(grid.size + 1, bool)  # the last is NOWHERE
    absent[slots] = False
    return absent[:-1]


def _with_zeros_to_the_end(grid: Grid, y: np.ndarray) -> tuple[Grid, np.ndarray]:
    """A product with no row since March has sold nothing since March."""
    longer = grid.until(grid.ends.max())
    padded = np.zeros(longer.size)
    runs = np.column_stack([grid.lengths, longer.lengths - grid.lengths])  # values, then zeros
    padded[np.tile([True, False], len(runs)).repeat(runs.ravel())] = y
    return longer, padded
