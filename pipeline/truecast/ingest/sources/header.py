"""Where the column names are, among titles, comments, group names and units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from truecast.ingest import vocabulary
from truecast.ingest.cells.dates import DATE, YEAR
from truecast.ingest.cells.numbers import MISSING, is_number
from truecast.ingest.cells.text import as_text, matches

TOP_ROWS = 400
_LEFT_COLUMNS = 200
_UNIT = r"[(\[].*[)\]]|\pS|%|°.|[ymd/.-]{6,}|usd|eur|gbp|kg|[km]wh?|pcs|units?"


@dataclass(frozen=True)
class Header:
    names: list[str]
    rows: int  # how many come before the data, the names included
    records: int  # how many of the rows that were looked at hold figures


def is_figure(text: pa.Array) -> np.ndarray:
    return is_number(text) | matches(text, DATE)


def find_header(rows: list[list[str]]) -> Header:
    """The row near the top with the most words over the columns that hold figures further down."""
    width = max(map(len, rows))
    shape = len(rows), min(width, _LEFT_COLUMNS)
    text = as_text(pa.array([cell for row in rows for cell in padded(row, shape[1])]))
    figures = is_figure(text).reshape(shape)
    words = ~matches(text, MISSING).reshape(shape) & ~figures
    is_dates = _rows_of_dates(text, figures)
    words, figures = words | (figures & is_dates[:, None]), figures & ~is_dates[:, None]

    body = np.flatnonzero(figures.any(1) & ((figures | words).sum(1) > 1))
    lower = body[len(body) // 2 :]
    numeric = figures[lower].sum(0) >= words[lower].sum(0)
    # A row with a date where the others have theirs is data, whatever else it holds.
    dates = matches(text, DATE).reshape(shape) & figures
    naming = words[:, numeric].sum(1) * ~dates[:, dates[lower].any(0)].any(1)
    records = body[naming[body] == 0]
    units = matches(text, _UNIT).reshape(shape).sum(1)

    def merit(row: int) -> tuple[int, ...]:
        cells = [cell for cell in rows[row][:_LEFT_COLUMNS] if cell.strip()]
        timely = any(map(vocabulary.mentions_time, cells))
        return naming[row], len(cells), -units[row], timely, len(set(cells)), row

    # A row with a stray word, in among the records of a file without a header, is no header.
    candidates = [
        row
        for row in np.flatnonzero(naming[: records[:5][-1] if len(records) else None]).tolist()
        if naming[row] > figures[row].sum() or row - 1 not in records
    ]
    if not candidates:
        return Header(distinct_names([""] * width), 0, len(records))
    row = rows.index(rows[max(candidates, key=merit)])  # the first, if the header is repeated
    names = _under_groups(rows[row], rows[row - 1] if row else [])
    return Header(distinct_names(names), row + 1, len(records))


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


def _rows_of_dates(text: pa.Array, figures: np.ndarray) -> np.ndarray:
    """Rows whose figures are all dates, or all years in order, as over a column for each date."""
    dates, years = (matches(text, form).reshape(figures.shape) for form in (DATE, YEAR))
    found = (figures == dates).all(1)
    for row in np.flatnonzero((figures == years).all(1)):
        cells = text.slice(row * figures.shape[1], figures.shape[1]).filter(years[row])
        steps = np.diff(cells.cast(pa.int64()).to_numpy())
        found[row] = (steps > 0).all() or (steps < 0).all()
    found &= figures.sum(1) > 1
    return found & (np.cumsum(found) == 1)  # any later ones are data that happens to look so


def _under_groups(names: list[str], above: list[str]) -> list[str]:
    """Names that repeat, as Q1 does under 2023 and under 2024, take their group's name too."""
    counts = Counter(name.strip() for name in names)
    if sum(bool(re.search(r"\w", cell)) for cell in above) < 2:
        return names
    groups = accumulate(above + [""] * len(names), lambda group, cell: cell.strip() or group)
    return [
        f"{group} {name}" if name.strip() and counts[name.strip()] > 1 else name
        for name, group in zip(names, groups, strict=False)
    ]
