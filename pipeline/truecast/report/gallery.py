"""Fan charts of as many series as a small page can hold: the largest, the worst and the oddest."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from truecast.charts import series
from truecast.charts.chart import Chart
from truecast.charts.series import Columns, periods_shown
from truecast.warehouse.results import Results, Row, column

MOST_SERIES, OF_MORE = 1500, 400  # a larger panel leaves room for the numbers of the rest
MOST_POINTS = 450_000  # of about ten bytes each
MOST_FOUND = 24
_SCORED = """(
    select unique_id, tier, status, volume, mase, coverage_80
    from series left join (from series_scores where is_published) using (unique_id)
)"""
_PICKS = f"""
    with scored as not materialized {_SCORED}
    from (
        (from scored order by volume desc, unique_id limit $1)
        union
        (from scored order by mase desc, unique_id limit $1)
        union
        (from scored where unique_id in (select unnest($2::varchar[])))
    )
    order by volume desc, unique_id
"""
_FOLDED = "translate(strip_accents(lower({})), 'øłđ\u0131', 'oldi')"  # as gallery.js does
_HISTORY = """
    select unique_id, ds as date, coalesce(y, y_used) as value, is_filled
    from observations where unique_id in (select unnest(?))
    qualify row_number() over (partition by unique_id order by ds desc) <= ?
    order by unique_id, ds
"""
_FORECAST = """
    select unique_id, ds as date, step, q025, q10, q50, q90, q975
    from forecasts where unique_id in (select unnest(?)) order by unique_id, step
"""


@dataclass(frozen=True)
class Card:
    series: Row
    chart: Chart


def cards(results: Results, run: Row, wanted: list[str], most: int = MOST_SERIES) -> list[Card]:
    """Largest first. Some `wanted` ids may come on top of the most."""
    room = min(most, MOST_POINTS // (2 * periods_shown(run.horizon) + 5 * run.horizon))
    each = room if run.series <= room else max(min(room, OF_MORE) // 2, 1)
    return _drawn(results, run, results.rows(_PICKS, each, wanted[: room // 10]))


def search(results: Results, run: Row, text: str) -> list[Card]:
    """The largest series whose ids have every word, whatever their case and accents."""
    words = text.split()[:20]
    tests = (f"contains({_FOLDED.format('unique_id')}, {_FOLDED.format('?')})" for _ in words)
    found = f"select unique_id from series where {' and '.join(tests) or 'true'}"
    ids = column(
        results.rows(f"{found} order by volume desc limit ?", *words, MOST_FOUND), "unique_id"
    )
    return _drawn(results, run, results.rows(_PICKS, 0, ids))


def _drawn(results: Results, run: Row, picks: list[Row]) -> list[Card]:
    if not (ids := column(picks, "unique_id")):
        return []
    histories = grouped(results, _HISTORY, ids, periods_shown(run.horizon))
    forecasts = grouped(results, _FORECAST, ids)
    return [
        Card(row, series.fan(f"Forecast of {name}", histories.get(name), forecasts[name]))
        for name, row in zip(ids, picks, strict=True)
    ]


def grouped(results: Results, query: str, *parameters: Any) -> dict[Any, Columns]:
    """A query's columns, for each value of the first, which it must be ordered by."""
    table = results.table(query, *parameters)
    columns = {name: table[name].to_numpy() for name in table.column_names}
    keys = columns.pop(table.column_names[0])
    changes = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    return {
        keys[start]: {name: values[start:end] for name, values in columns.items()}
        for start, end in pairwise([0, *changes, len(keys)] if len(keys) else [])
    }
