"""Which columns name a series, judged on the whole table, and the ids that they make."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.errors import InputError
from truecast.ingest import vocabulary
from truecast.ingest.cells.text import as_text, count_distinct, matches
from truecast.ingest.sources.files import FILE
from truecast.ingest.table import Table
from truecast.ingest.wording import listed

_SAMPLE_ROWS = 500_000
_SEPARATORS = ("/", " | ", " ‖ ")


def choose_key(
    table: Table, candidates: list[str], dates: np.ndarray | None, usable: np.ndarray, is_log: bool
) -> list[str]:
    """The fewest columns that leave one row for each series and date.

    `dates` are codes by row, or None where each row holds a whole series.
    """
    if not candidates:
        return []
    rows = np.flatnonzero(usable if dates is None else usable & _on_some_dates(dates))
    days = np.zeros(len(rows)) if dates is None else dates[rows]
    codes = {name: table.labels[name].codes[rows] for name in candidates}

    def series(key: list[str]) -> int:
        return count_distinct([codes[name] for name in key]) if key else 1

    def cells(key: list[str]) -> int:
        return count_distinct([days, *(codes[name] for name in key)])

    # An order number or a remark tells rows apart too, but it lives on a single date.
    eligible = [
        name
        for name in sorted(candidates, key=lambda name: not vocabulary.is_id(name))
        if name != FILE
        and not matches(as_text(table.labels[name].distinct[:9]), "").all()
        and (cells([]) == 1 or cells([name]) > 1.1 * series([name]))
    ]
    key = [name for name in eligible[:1] if dates is None or vocabulary.is_id(name)]
    for name in eligible[len(key) :]:
        if cells([*key, name]) - cells(key) > (0 if dates is None else 0.02 * len(rows)):
            key.append(name)
    for name in key[::-1]:
        if len(key) > 1 and cells(rest := [other for other in key if other != name]) == cells(key):
            key = rest

    # In a panel, unlike a log, a date has one row for each of a good share of the series.
    is_panel = cells(key) > max(
        0.95 * len(rows), min(0.7, 0.3 + 1 / series(key)) * series(key) * cells([])
    )
    if is_log and not is_panel and len(varied := [n for n in eligible if series([n]) > 1]) > 1:
        raise InputError(
            f"Several columns could name the series: {listed(varied)}. Choose with --id, and "
            "repeat it for a key of several columns. With --id none, all rows make one series."
        )
    if FILE in codes:  # files that disagree about many dates hold different series
        valued = np.isfinite(values := table.values[0][rows])
        known = [column[valued] for column in (days, *(codes[name] for name in key))]
        disputes = count_distinct([*known, values[valued]]) - count_distinct(known)
        if cells([*key, FILE]) > 0.95 * len(rows) and disputes > 0.2 * valued.sum():
            key.append(FILE)
    return sorted(key, key=candidates.index)


def _on_some_dates(dates: np.ndarray) -> np.ndarray:
    """All the rows of a few dates show which columns tell rows apart as well as all rows do."""
    count = int(dates.max()) + 1
    every = max(min(len(dates) // _SAMPLE_ROWS, count // 3), 1)
    return (np.arange(count) % every == 0)[dates]


def ids_of(key: list[pa.Array]) -> pa.Array:
    """Each key's cells, joined by the first separator that keeps different keys apart."""
    for separator in _SEPARATORS:
        ids = pc.binary_join_element_wise(*key, separator)
        if len(key) == 1 or pc.count_distinct(ids).as_py() == len(ids):
            return ids
    raise InputError("Different keys join into the same id. Give one column of ids with --id.")
