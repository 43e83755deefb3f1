"""A planner's overrides, applied to the published means."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from truecast.core.columns import read_shards, to_map
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import reading_of
from truecast.core.wording import counted, listed
from truecast.engine.plan import BacktestPlan
from truecast.hierarchy.groups import EACH_SERIES, Groups
from truecast.planning.changes.scope import Scope, horizon_in_words
from truecast.planning.changes.sheet import Sheet
from truecast.planning.files import named, prefixed

_VALUE, _AMOUNT = "(new |override )?value|override", "change|adjustment|amount"
_TEXTS = {"reason": "reason|why|comments?|notes?", "author": "author|who|planner|user|owner|by"}


@dataclass(frozen=True)
class Overrides:
    panel: Panel  # with its new items
    plan: BacktestPlan
    rows: pd.DataFrame  # each one's kind, number, reason and author
    cells: pd.DataFrame
    notes: list[str]

    @classmethod
    def read(cls, path: str, panel: Panel, plan: BacktestPlan) -> Self:
        prefix = f"The overrides in {Path(path).name}:"
        with prefixed(prefix):
            sheet = Sheet.of(path)
            rows, taken = _rows(sheet, plan)
            scope = Scope.of(sheet, taken, panel, plan)
            unnamed = f"{{row}} names no series. Give its {listed([*panel.keys])}, a group, or all."
            sheet.refuse(~scope.is_named, unnamed)
            outside = f"{{row}} has no date in the forecast, which is for {horizon_in_words(plan)}."
            sheet.refuse(~scope.is_met, outside)
        changed = len(scope.cells.drop_duplicates(["series", "period"]))
        note = f"{prefix} {counted(len(rows), 'row')}, for {counted(changed, 'forecast')}."
        note += f" Columns not used: {listed(scope.unused)}." * bool(scope.unused)
        return cls(panel, plan, rows, scope.cells, [note])

    def applied(self, forecasts: Path) -> pa.Table:
        """A row for each forecast that changes, from the folder that holds them all."""
        panel, plan, cells = self.panel, self.plan, self.cells
        places, distinct = pd.MultiIndex.from_frame(cells[["series", "period"]]).factorize()
        series, periods = (distinct.get_level_values(k).to_numpy() for k in (0, 1))
        made = _forecasts(forecasts, panel, plan, series, periods)
        final, floors = made["mean"].to_numpy(copy=True), np.where(made.q025 < 0, -np.inf, 0)
        for row, own in cells.groupby("row").indices.items():
            at, dates = places[own], periods[places[own]] - plan.end
            new = _changed(final[at], dates, self.rows.kind[row], self.rows.number[row])
            final[at] = np.maximum(new, -np.inf if self.rows.kind[row] == "value" else floors[at])
        groups = Groups.of(panel, plan.settings.total_by)
        names = {grouping: groups.names[codes[series]] for grouping, codes in groups.codes.items()}
        origins = np.maximum(panel.ends[series], plan.end)
        columns = {
            "unique_id": pa.array(panel.ids[series], pa.string()),
            "ds": pa.array(plan.calendar.labels(periods)),
            "step": pa.array(periods - origins, pa.int32()),
            "naive": pa.array(_naive(panel, series, origins, periods), from_pandas=True),
            "forecast": made["mean"].to_numpy(),
            "final": final,
            **{name: _joined(self.rows[name][cells.row], places) for name in _TEXTS},
            "groups": to_map(names | {EACH_SERIES: panel.ids[series]}, len(series)),
        }
        return pa.table(columns)


def _rows(sheet: Sheet, plan: BacktestPlan) -> tuple[pd.DataFrame, list[str]]:
    """With the columns that they come from."""
    if not (columns := named(_VALUE, sheet.names)[:1] + named(_AMOUNT, sheet.names)[:1]):
        raise InputError(
            f"None of {listed(sheet.names, 20)} holds the override. Name that column value, and "
            "write 500, +10% or -20 in it."
        )
    numbers = pd.DataFrame(
        {name: sheet.numbers(name, reading_of(plan.settings)) for name in columns}
    )
    sheet.refuse(numbers.count(axis=1) == 0, "{row} has no value. Give one, or delete the row.")
    sheet.refuse(numbers.count(axis=1) > 1, "{row} has both a value and a change. Keep one.")
    chosen, number = numbers.notna().idxmax(axis=1), numbers.sum(axis=1)
    text = sheet.cells[columns].where(numbers.notna(), "").sum(axis=1).str.lstrip("' ")
    is_amount = text.str.startswith("+") | (number < 0) | chosen.isin(named(_AMOUNT, columns))
    cases = [text.str.contains("%"), is_amount & ~text.str.startswith("=")]
    rows = pd.DataFrame({"kind": np.select(cases, ["share", "amount"], "value"), "number": number})
    for role, pattern in _TEXTS.items():
        columns += (found := named(pattern, sheet.names)[:1])
        rows[role] = sheet.cells[found[0]] if found else ""
    return rows, columns


def _changed(means: np.ndarray, dates: np.ndarray, kind: str, number: float) -> np.ndarray:
    """A group's value or amount on each date is split in proportion, or evenly if all are zero."""
    if kind == "share":
        return means * (1 + number / 100)
    sizes = np.abs(means) + (np.bincount(dates, np.abs(means)) == 0)[dates]
    shares = sizes / np.bincount(dates, sizes)[dates]
    if kind == "value" and (means >= 0).all():
        return shares * number
    return means + shares * (number - np.bincount(dates, means)[dates] * (kind == "value"))


def _forecasts(
    folder: Path, panel: Panel, plan: BacktestPlan, series: np.ndarray, periods: np.ndarray
) -> pd.DataFrame:
    is_wanted = ds.field("unique_id").isin(panel.ids[np.unique(series)].tolist())
    rows = read_shards(folder, ["unique_id", "ds", "mean", "q025"], is_wanted)
    rows.index = pd.MultiIndex.from_arrays(
        [rows.unique_id, plan.calendar.periods(pd.Index(rows.ds))]
    )
    return rows.loc[pd.MultiIndex.from_arrays([panel.ids[series], periods])]


def _naive(
    panel: Panel, series: np.ndarray, origins: np.ndarray, periods: np.ndarray
) -> np.ndarray:
    """The value a whole number of seasons earlier, or else the last one."""
    season = panel.calendar.season
    earlier = panel.values_at(series, periods + (origins - periods) // season * season)
    return np.where(np.isnan(earlier), panel.values_at(series, panel.ends[series]), earlier)


def _joined(texts: pd.Series, places: np.ndarray) -> pa.Array:
    """Overrides of the same forecast are credited together."""
    given = pd.DataFrame({"place": places, "text": texts.to_numpy()}).query("text != ''")
    given = given.drop_duplicates()
    parts = given.text.where(~given.place.duplicated(), "; " + given.text)
    joined = parts.groupby(given.place).sum().reindex(np.arange(places.max() + 1))
    return pa.array(joined.astype(object), pa.string(), from_pandas=True)
