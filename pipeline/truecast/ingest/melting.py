"""From a table of any layout to observations, less the rows that are not data."""

import numpy as np
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.core.wording import listed
from truecast.ingest import screening
from truecast.ingest.cells.dates import Dates, read_dates, read_steps
from truecast.ingest.cells.text import Labels, as_text
from truecast.ingest.layout.keys import Key, KeySearch
from truecast.ingest.layout.roles import Layout
from truecast.ingest.layout.time_columns import joined
from truecast.ingest.observations import DROPPED, Observations
from truecast.ingest.reading import Report
from truecast.ingest.table import Table

ROWS = "count of rows"  # a column of ones, under --combine count


def melt(table: Table, layout: Layout, settings: ReadSettings, report: Report) -> Observations:
    values = table.values[: len(layout.values)]
    if ROWS in layout.values:
        values[:, table.blank_rows()] = np.nan
    by_row = joined({p: table.labels[n] for p, n in layout.time.items()}) if layout.time else None
    by_cell = _dates_by_cell(by_row, layout.stamps, values.shape)
    dates = _read(by_cell.distinct, layout, settings)
    undated = np.isnat(dates.clock)
    kept = ~undated[by_cell.codes].reshape(values.shape).all(0)
    valued = np.isfinite(values).any(0)

    names = layout.keys
    if names and not layout.keys_are_settled:
        search = KeySearch(table, by_row.codes if by_row else None, kept & valued)
        names = search.fewest(names, may_be_log=bool(settings.combine))
    key, report.inferred["id"] = Key.of(table, names), names or settings.id
    report.note("id", listed(names) or "none: each column of values is one series")

    if by_row:
        screening.screen_undated(table, by_row, np.flatnonzero(~kept), valued, report)
    else:
        kept[screening.screen_notes(table, valued, report)] = False
    kept[screening.screen_last_row(table, key, valued & kept, report)] = False
    unnamed = _unnamed_rows(key, kept)
    screening.screen_unnamed(table, unnamed[valued[unnamed]], report)
    kept[unnamed] = False
    screening.screen_values(table, kept, report)

    ids, keys, series = key.name_series(list(layout.values.values()))
    series[:, ~kept] = DROPPED
    seen = Observations(
        series=series.ravel(),
        date=by_cell.codes,
        y=values.ravel(),
        ids=ids,
        keys=keys,
        dates=dates,
        written=by_cell.distinct,
        table=table,
        shared=unnamed[~valued[unnamed]] if by_row else unnamed[:0],
    )
    report.has_shared_rows = len(seen.shared) > 0
    problem = "A value's date cannot be read in {count} ({example}). Correct the date."
    report.flag("unreadable_values", seen.drop(seen.on(undated)), problem, seen.example)
    if not seen.dates_in_use(with_a_value=True).any():
        blank = (
            f"There are no values to forecast: {listed(list(layout.values), 3)} hold only blanks."
        )
        raise InputError(report.findings[0].message if report.findings else blank)
    return seen


def _dates_by_cell(by_row: Labels | None, stamps: list[str], shape: tuple[int, ...]) -> Labels:
    columns, rows = shape
    parts = {}
    if by_row:
        parts["date"] = Labels(np.broadcast_to(by_row.codes, shape).ravel(), by_row.distinct)
    if stamps:
        parts["clock"] = Labels(np.arange(columns, dtype=np.int32).repeat(rows), pa.array(stamps))
    return joined(parts)


def _read(written: pa.Array, layout: Layout, settings: ReadSettings) -> Dates:
    are_steps = "step" in layout.time
    dates = read_steps(written) if are_steps else read_dates(written, settings.date_order)
    if np.isnat(dates.clock).all():
        raise InputError(
            f"No date can be read in {listed(list(layout.time.values()))}, which holds "
            f"{listed(as_text(written[:3]).to_pylist())}. Write them as in 2024-01-31, or name "
            "another column with --time."
        )
    return dates


def _unnamed_rows(key: Key, kept: np.ndarray) -> np.ndarray:
    """Those whose key is blank throughout, in a table where other rows have one."""
    blank = key.count_cells("") == len(key.cells)
    return (
        np.flatnonzero(kept & blank[key.codes])
        if blank.any() and not blank.all()
        else np.empty(0, int)
    )
