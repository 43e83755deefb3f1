"""Any layout as one long list of series, date and value, less the rows that are not data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.errors import InputError
from truecast.ingest import vocabulary
from truecast.ingest.cells.dates import Dates, read_dates
from truecast.ingest.cells.text import Labels, as_text, combinations, matches
from truecast.ingest.layout.keys import choose_key, ids_of
from truecast.ingest.layout.roles import Layout
from truecast.ingest.layout.times import joined
from truecast.ingest.report import Report
from truecast.ingest.screening import screen_unnamed, screen_undated, screen_values
from truecast.ingest.table import Table
from truecast.ingest.wording import listed, quoted
from truecast.settings import ReadSettings

DROPPED = -1
_BLOCK = 1 << 20


@dataclass
class Observations:
    """The value columns end to end, so that cell `i` comes from row `i % len(table)`."""

    series: np.ndarray  # a position in `ids`, or DROPPED
    date: np.ndarray  # a position in `dates`
    y: np.ndarray
    ids: np.ndarray  # sorted
    keys: dict[str, np.ndarray]
    dates: Dates
    written: pa.Array  # each of `dates` as the table has it
    table: Table
    shared: np.ndarray  # the rows with a date but no id or value, whose covariates hold for all

    def blocks(self) -> Iterator[slice]:
        """Work on all cells goes block by block, to keep its temporary arrays small."""
        return (slice(first, first + _BLOCK) for first in range(0, len(self.y), _BLOCK))

    def dates_of(self, values: np.ndarray | None) -> np.ndarray:
        """Which dates have one of these values or, given none, any row."""
        used = np.zeros(len(self.written), bool)
        for block in self.blocks():
            kept = self.series[block] != DROPPED
            used[self.date[block][kept if values is None else kept & ~np.isnan(values[block])]] = (
                True
            )
        used[self.date[self.shared]] |= values is None
        return used

    def on(self, chosen: np.ndarray) -> np.ndarray:
        """The cells on the chosen dates."""
        cells = np.flatnonzero(chosen[self.date]) if chosen.any() else np.empty(0, int)
        return cells[self.series[cells] != DROPPED]

    def drop(self, cells: np.ndarray) -> np.ndarray:
        """Leave cells out, and give one of them for each row that loses a value."""
        self.series[cells] = DROPPED
        cells = cells[~np.isnan(self.y[cells])]
        return cells[np.unique(cells % len(self.table), return_index=True)[1]]

    def example(self, cell: int) -> dict[str, str]:
        series = self.series[cell]
        return {
            "row": self.table.where(cell % len(self.table)),
            **({} if series == DROPPED else {"series": quoted(self.ids[series])}),
            "date": quoted(as_text(self.written.slice(self.date[cell], 1))[0]),
            "value": f"{self.y[cell]:.15g}",
        }


def observe(table: Table, layout: Layout, settings: ReadSettings, report: Report) -> Observations:
    values = table.values[: len(layout.values)]
    by_row = joined({p: table.labels[n] for p, n in layout.time.items()}) if layout.time else None
    when = _dates_by_cell(by_row, layout.stamps, values.shape)
    dates = read_dates(when.distinct, settings.date_order)
    dated = ~np.isnat(dates.clock)
    if not dated.any():
        raise InputError(
            f"No date can be read in {listed(list(layout.time.values()))}, which holds "
            f"{listed(as_text(when.distinct[:3]).to_pylist())}. Name the column of dates with "
            "--time, and write them as in 2024-01-31."
        )
    kept = dated[when.codes].reshape(values.shape).any(0)
    valued = np.isfinite(values).any(0)
    if by_row is not None:
        screen_undated(table, by_row, np.flatnonzero(~kept), valued, report)

    key = layout.keys
    if not layout.keys_are_settled:
        days = None if by_row is None else by_row.codes
        key = choose_key(table, key, days, kept & valued, is_log=bool(settings.combine))
    codes, cells = (
        combinations([table.labels[name].tidied() for name in key]) if key else _one(table)
    )
    unnamed = np.logical_and.reduce([matches(column, "") for column in cells]) if key else None
    shared = np.empty(0, int)
    if unnamed is not None and unnamed.any() and not unnamed.all():
        rows = np.flatnonzero(kept & unnamed[codes])
        screen_unnamed(table, rows[valued[rows]], report)
        kept[rows], shared = False, rows[~valued[rows]]
    if (
        by_row is None
        and key
        and _ends_in_total(codes, cells, rows := np.flatnonzero(kept & valued))
    ):
        kept[rows[-1]] = False
        report.note("skipped", f"the total in {table.where(rows[-1])}")
    screen_values(table, kept, report)

    report.note("id", listed(key) if key else "none: each column of values is one series")
    ids, keys, series = _name_series(dict(zip(key, cells, strict=True)), codes, layout)
    series[:, ~kept] = DROPPED
    observations = Observations(
        series.ravel(), when.codes, values.ravel(), ids, keys, dates, when.distinct, table, shared
    )
    rows = observations.drop(observations.on(~dated))
    problem = "{count} with a value under a date that cannot be read ({example}). Correct the date."
    report.flag("unreadable_values", rows, problem, observations.example)
    return observations


def _one(table: Table) -> tuple[np.ndarray, list[pa.Array]]:
    return np.zeros(len(table), np.int8), []


def _dates_by_cell(by_row: Labels | None, stamps: list[str], shape: tuple[int, ...]) -> Labels:
    columns, rows = shape
    if by_row is not None:
        by_row = Labels(
            np.tile(by_row.codes, columns) if columns > 1 else by_row.codes, by_row.distinct
        )
        if not stamps:
            return by_row
    by_column = Labels(np.arange(columns, dtype=np.int32).repeat(rows), pa.array(stamps))
    return by_column if by_row is None else joined({"date": by_row, "clock": by_column})


def _ends_in_total(codes: np.ndarray, cells: list[pa.Array], rows: np.ndarray) -> bool:
    """A last row named Total, unless that is a category which other rows have too."""
    if len(rows) < 3:
        return False
    totals = np.logical_or.reduce([matches(column, vocabulary.BARE_TOTAL) for column in cells])
    return bool(totals[codes[rows[-1]]] and totals[codes[rows]].sum() == 1)


def _name_series(
    key: dict[str, pa.Array], codes: np.ndarray, layout: Layout
) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """The ids in order, their key columns, and the position of each cell's series among them."""
    variables = Labels.of(pa.array(layout.values.values()))
    count, width = len(next(iter(key.values()), [""])), len(variables.distinct)
    key = {name: cells.take(np.arange(count).repeat(width)) for name, cells in key.items()}
    named = variables.distinct.take(np.tile(np.arange(width), count))
    if width > 1:
        key["variable (column)" if "variable" in key else "variable"] = named
    ids = ids_of(list(key.values())) if key else named
    order = pc.sort_indices(ids).to_numpy()
    ranks = np.argsort(order).astype(np.int32).reshape(count, width).T[variables.codes]

    def in_order(cells: pa.Array) -> np.ndarray:
        return cells.take(order).to_numpy(zero_copy_only=False)

    sorted_ids = in_order(ids)
    keys = {name: sorted_ids if len(key) == 1 else in_order(cells) for name, cells in key.items()}
    return sorted_ids, keys, np.ascontiguousarray(ranks[:, codes])
