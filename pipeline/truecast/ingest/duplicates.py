"""One value for each series and period, however many rows there are for it."""

from functools import cached_property

import numpy as np
import pandas as pd

from truecast.core.settings import ReadSettings
from truecast.ingest.grid import NOWHERE
from truecast.ingest.observations import Observations
from truecast.ingest.reading import Report
from truecast.ingest.timing.timeline import Timeline


def place(seen: Observations, slots: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Some value for each slot, and the cells that share their slot with another."""
    y, placed = np.full(size, np.nan), 0
    for block in seen.blocks():
        valued = (slots[block] != NOWHERE) & ~np.isnan(seen.y[block])
        kept = slice(None) if valued.all() else valued  # a mask would copy both
        y[slots[block][kept]] = seen.y[block][kept]
        placed += int(np.count_nonzero(valued))
    if placed == size - np.count_nonzero(np.isnan(y)):
        return y, np.empty(0, int)
    counts = np.zeros(size + 1, np.int32)
    for block in seen.blocks():
        np.add.at(counts, slots[block][~np.isnan(seen.y[block])], np.int32(1))
    counts[NOWHERE] = 0
    return y, np.flatnonzero((counts > 1)[slots] & ~np.isnan(seen.y))


class Duplicates:
    """The cells that share a slot, in the table's order."""

    def __init__(
        self, seen: Observations, timeline: Timeline, slots: np.ndarray, cells: np.ndarray
    ) -> None:
        self._seen, self._timeline = seen, timeline
        self._rows = pd.DataFrame(
            {"slot": slots[cells], "date": seen.date[cells], "y": seen.y[cells]}, cells
        )
        self._repeated = self._rows.duplicated().to_numpy()
        self._disputes = self._rows[~self._repeated].duplicated(["slot", "date"]).sum()

    @cached_property
    def are_transactions(self) -> bool:
        """Rows for one series and date are separate events here, not copies of each other."""
        repeats = self._repeated.sum()
        all_ones = len(self._rows) > 0 and (self._rows.y == 1).all()
        if all_ones or self._disputes > max(repeats / 20, 2):
            return True
        are_slips = repeats <= max(2, len(self._seen.y) / 100) and not self._timeline.is_irregular
        return bool(repeats) and not are_slips and not self._are_copied_together()

    def _are_copied_together(self) -> bool:
        """Where exports overlap or a join doubles rows, each copy is as far from its original."""
        cells = self._rows.index.to_series()
        previous = cells.groupby([self._rows[name] for name in self._rows], sort=False).shift()
        copies = cells[self._repeated].to_numpy()
        distances = copies - previous[self._repeated].to_numpy()
        in_a_block = (np.diff(distances) == 0) & (distances[1:] > 1) & (np.diff(copies) == 1)
        is_doubled = 2 * len(copies) == np.isfinite(self._seen.y).sum() == len(cells)
        return bool(is_doubled or in_a_block.sum() > 0.7 * len(in_a_block))

    def settle(self, y: np.ndarray, settings: ReadSettings, report: Report) -> None:
        """Put the one right value in each shared slot, or report that there is none."""
        rows, repeats = self._rows, self._rows.index[self._repeated].to_numpy()
        are_all_kept = settings.combine and (self.are_transactions or self._disputes)
        if settings.combine == "sum" or len(repeats):
            report.judged["whether rows that are alike are copies"] = bool(are_all_kept)
        if are_all_kept:
            if len(repeats) and settings.combine == "sum":
                report.note("combined", "{} like another each count", {"row": len(repeats)})
        else:
            rows = rows[~self._repeated]
            problem = "Counted once: {count} repeating an earlier one exactly ({example})."
            report.flag(
                "repeated_rows",
                repeats,
                problem,
                self._seen.example,
                self._in_slots(self._rows, repeats),
            )
        if settings.combine == "last":
            rows = rows.iloc[np.argsort(self._timeline.clock[rows.date], kind="stable")]
        combined = rows.groupby("slot").y.agg(settings.combine or "last")
        y[combined.index] = combined
        if settings.combine and len(rows) > len(combined):
            counts = {"row": len(rows), "value": len(combined)}
            report.note("combined", f"{settings.combine} of {{}} into {{}}", counts)
        elif not settings.combine:
            self._flag_conflicts(rows, report)

    def _flag_conflicts(self, rows: pd.DataFrame, report: Report) -> None:
        later, timeline = rows[rows.duplicated("slot")], self._timeline
        firsts = rows.drop_duplicates("slot").reset_index(names="cell").set_index("slot").cell

        def example(cell: int) -> dict[str, str]:
            other = self._seen.example(firsts[later.slot[cell]])
            return self._seen.example(cell) | {"against": f"{other['value']} in {other['row']}"}

        remedy = (
            "Say --combine sum, --combine mean or --combine last, or, if they belong to different "
            "series, name the columns that tell those apart with --id."
        )
        clock = pd.DatetimeIndex(timeline.clock[later.date])
        is_naive = timeline.calendar.unit == "minute" and not timeline.calendar.timezone
        if is_naive and ((clock.hour <= 3) & (clock.dayofweek == 6)).all():
            remedy = "This looks like the hour that daylight saving repeats: give --timezone."
        problem = (
            f"A series has several values for one period, in {{count}} ({{example}}). {remedy}"
        )
        cells = later.index.to_numpy()
        report.flag("conflicting_duplicates", cells, problem, example, self._in_slots(rows, cells))

    def _in_slots(self, rows: pd.DataFrame, cells: np.ndarray) -> pd.DataFrame:
        """The rows that have the series and the period of the first of these cells."""
        rows = rows[rows.slot.isin(self._rows.slot[cells[:1]])]
        ids, periods = self._seen.series[rows.index], self._timeline.periods[rows.date]
        dates = self._timeline.calendar.labels(periods)
        return pd.DataFrame({"unique_id": self._seen.ids[ids], "ds": dates, "y": rows.y.to_numpy()})
