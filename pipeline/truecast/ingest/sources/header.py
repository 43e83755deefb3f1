"""Where the column names are, among titles, comments, group names and units."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.ingest import vocabulary
from truecast.ingest.cells.dates import DATE, SERIAL, YEAR
from truecast.ingest.cells.numbers import MISSING, is_number
from truecast.ingest.cells.text import as_text, matches

TOP_ROWS = 400
_LEFT_COLUMNS = 200
_UNIT = r"[(\[].*[)\]]|\pS|%|°.|[ymd/.-]{6,}|usd|eur|gbp|kg|[km]wh?|pcs"


@dataclass(frozen=True)
class Header:
    names: list[str]
    rows: int  # how many come before the data, the names included
    records: int  # how many of the rows that were looked at hold figures


def is_figure(text: pa.Array) -> np.ndarray:
    return is_number(text) | matches(text, DATE)


def find_header(rows: list[list[str]]) -> Header:
    """The row near the top with the most words over the columns that hold figures further down."""
    top = _Top(rows)
    if not (candidates := top.candidates()):
        return Header(distinct_names([""] * max(map(len, rows))), 0, len(top.records))
    row = rows.index(rows[max(candidates, key=top.score)])  # the first, if the header is repeated
    names = _under_groups(rows[row], rows[row - 1] if row else [])
    return Header(distinct_names(names), row + 1, len(top.records))


class _Top:
    """The top left of a sheet, with each cell known as a figure, a word or neither."""

    def __init__(self, rows: list[list[str]]) -> None:
        self._rows = rows
        shape = len(rows), min(max(map(len, rows)), _LEFT_COLUMNS)
        text = as_text(pa.array([cell for row in rows for cell in padded(row, shape[1])]))
        figures = is_figure(text).reshape(shape)
        figures &= ~_row_of_dates(text, figures)[:, None]
        words = ~matches(text, MISSING).reshape(shape) & ~figures
        dates = matches(text, DATE).reshape(shape) & figures

        numbered = matches(text, r"\d\d?").reshape(shape)[:, 0]  # as footnotes are
        body = np.flatnonzero((figures.sum(1) > numbered) & ((figures | words).sum(1) > 1))
        lower = body[len(body) // 2 :]  # well below any metadata
        numeric = figures[lower].sum(0) > words[lower].sum(0)
        dated = dates[:, dates[lower].sum(0) > len(lower) / 2].any(1)
        # A row with a date where the others have theirs is data, whatever else it holds.
        self._naming = (words[:, numeric] if len(body) else words).sum(1) * ~dated
        self.records = body[dated[body] if dated.any() else self._naming[body] == 0]
        self._figures = figures.sum(1)
        self._units = matches(text, _UNIT).reshape(shape).sum(1)
        self._block = np.cumsum(~(figures | words).any(1))  # blank rows part tables

    def candidates(self) -> list[int]:
        """Not a row with a stray word that stands among the records of a file without a header."""
        end = self.records[:5][-1] if len(self.records) else None
        return [
            row
            for row in np.flatnonzero(self._naming[:end]).tolist()
            if self._naming[row] > self._figures[row] or row - 1 not in self.records
        ]

    def score(self, row: int) -> tuple[int, ...]:
        cells = [cell for cell in self._rows[row][:_LEFT_COLUMNS] if cell.strip()]
        return (
            self._naming[row],
            self._units[row] < len(cells) / 2 or any(map(vocabulary.is_time, cells)),
            self._block[row] in self._block[self.records[:5]],
            len(cells),
            any(map(vocabulary.mentions_time, cells)),
            -self._units[row],
            len(set(cells)),
            row - 1 not in self.records,
            row,
        )


def padded(row: list[str], width: int) -> list[str]:
    return row[:width] + [""] * (width - len(row))


def distinct_names(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for position, cell in enumerate(as_text(pa.array(names, pa.string())).to_pylist(), 1):
        name = " ".join(cell.split()) or f"column {position}"
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _row_of_dates(text: pa.Array, figures: np.ndarray) -> np.ndarray:
    """The first row whose figures are all dates or years in order, as names of columns are."""
    dates = matches(text, DATE).reshape(figures.shape)
    counts = matches(text, f"{YEAR}|{SERIAL}").reshape(figures.shape)
    several = figures.sum(1) > 1
    found = several & (figures == dates | counts & (dates.sum(1) > 2)[:, None]).all(1)
    for row in np.flatnonzero(several & (figures == counts).all(1)):
        cells = text.slice(row * figures.shape[1], figures.shape[1]).filter(counts[row])
        steps = np.diff(cells.cast(pa.int64()).to_numpy())
        found[row] = ((steps > 0).all() or (steps < 0).all()) and np.ptp(steps) <= 10
    return found & (np.cumsum(found) == 1)


def _under_groups(names: list[str], above: list[str]) -> list[str]:
    """Names that repeat, as Q1 does under 2023 and under 2024, take their group's name too."""
    counts = Counter(name.strip() for name in names)
    if sum(bool(re.search(r"\w", cell)) for cell in above) < 2:
        return names
    cells = [cell.strip() or None for cell in padded(above, len(names))]
    groups = pc.fill_null_forward(pa.array(cells, pa.string())).fill_null("").to_pylist()
    return [
        f"{group} {name}" if name.strip() and counts[name.strip()] > 1 else name
        for name, group in zip(names, groups, strict=True)
    ]
