"""Rows without a date or an id, and cells that are no number: what each is, and how grave."""

from itertools import pairwise

import numpy as np

from truecast.core.wording import quoted
from truecast.ingest import vocabulary
from truecast.ingest.cells.text import Labels, matches
from truecast.ingest.layout.keys import Key
from truecast.ingest.reading import FindingKind, Report
from truecast.ingest.table import Table

_MARGIN = 10  # rows at either end of a file, where summaries and notes go


def screen_undated(
    table: Table, dates: Labels, rows: np.ndarray, valued: np.ndarray, report: Report
) -> None:
    _note(table, rows[~valued[rows]], "with neither date nor value", report)
    rows = rows[valued[rows]]
    written, from_edge = dates.text(rows), table.from_edge(rows)
    blank = matches(written, r"[-\s]*")
    totals = blank & (from_edge == 0)
    for column in table.labels.values():
        totals |= matches(column.text(rows), vocabulary.TOTAL)
    _note(table, rows[totals], "of totals", report)

    def example(row: int) -> dict[str, str]:
        return {"row": table.where(row), "date": quoted(dates.text(np.array([row]))[0])}

    dateless = blank | (matches(written, r"\D*") & (from_edge < _MARGIN))
    problem = "Left out {count} with a value but no date ({example}). Fill in the dates."
    report.flag(
        _gravity(table, rows[dateless & ~totals]), rows[dateless & ~totals], problem, example
    )
    problem = "The date cannot be read in {count} ({example}). Correct it, or delete the row."
    report.flag("unreadable_values", rows[~dateless & ~totals], problem, example)


def screen_notes(table: Table, valued: np.ndarray, report: Report) -> np.ndarray:
    """The footnotes and legends under rows that each hold a series."""
    if valued.all():
        return np.empty(0, int)
    texts, blank = np.isinf(table.values).sum(0), table.blank_rows() & ~valued
    is_note = np.zeros(len(table), bool)
    for first, end in pairwise([*table.parts, len(table)]):
        below = slice(first + np.flatnonzero(valued[first:end]).max(initial=-1) + 1, end)
        # Straight under the table, a row full of text is a series that cannot be read.
        is_note[below] = (texts[below] <= 2) | np.logical_or.accumulate(blank[below])
    notes = np.flatnonzero(is_note & (texts > 0))
    _note(table, notes, "of notes", report)
    return notes


def screen_last_row(table: Table, key: Key, valued: np.ndarray, report: Report) -> np.ndarray:
    """The last row with a value, if it is named Total and no other is."""
    if not (is_total := key.count_cells(vocabulary.BARE_TOTAL) > 0).any():
        return np.empty(0, int)
    rows = np.flatnonzero(valued)
    totals = is_total[key.codes[rows]]
    last = rows[-1:] if len(rows) > 2 and totals[-1] and totals.sum() == 1 else rows[:0]
    _note(table, last, "of totals", report)
    return last


def screen_unnamed(table: Table, rows: np.ndarray, report: Report) -> None:
    problem = "Left out {count} with a value but no id ({example}). Fill in the ids."
    report.flag(_gravity(table, rows), rows, problem, lambda row: {"row": table.where(row)})


def screen_values(table: Table, kept: np.ndarray, report: Report) -> None:
    """Report the unreadable cells of the kept rows, and leave NaN in the place of all."""
    columns, rows = np.nonzero(np.isinf(table.values))
    table.values[columns, rows] = np.nan
    rows, firsts = np.unique(rows, return_index=True)
    columns, rows = columns[firsts][kept[rows]], rows[kept[rows]]

    def example(row: int) -> dict[str, str]:
        column = int(columns[np.searchsorted(rows, row)])
        text = table.unreadable.get((column, row))
        cell = {"row": table.where(row), "column": quoted(table.numbers[column])}
        return cell if text is None else cell | {"value": quoted(text)}

    problem = (
        "A value is not a number in {count} ({example}). Correct it, or name it with --missing "
        "if it stands for no value."
    )
    report.flag("unreadable_values", rows, problem, example)


def _gravity(table: Table, rows: np.ndarray) -> FindingKind:
    """A few rows can be done without. Many would leave forecasts of something else."""
    return "unreadable_values" if len(rows) > max(2, len(table) / 10) else "skipped_rows"


def _note(table: Table, rows: np.ndarray, what: str, report: Report) -> None:
    if len(rows):
        first = f" ({'from ' * (len(rows) > 1)}{table.where(rows[0])})"
        report.note("skipped", f"{{}} {what}", {"row": len(rows)}, first)
