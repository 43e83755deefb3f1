"""Fan charts of the largest series and the worst, as many as a small page can hold."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from truecast.charts import series
from truecast.charts.chart import Chart
from truecast.charts.series import Columns, periods_shown
from truecast.warehouse.results import Results, Row, column

MOST_SERIES = 400
MOST_POINTS = 400_000  # of about ten bytes each
_PICKS = """
    with scored as not materialized (
        select unique_id, tier, status, volume, mase, coverage_80
        from series left join (from series_scores where is_published) using (unique_id)
    )
    from (
        (from scored order by volume desc, unique_id limit $1)
        union
        (from scored order by mase desc, unique_id limit $1)
    )
    order by volume desc, unique_id
"""
_HISTORY = """
    select unique_id, ds as date, y_used, is_filled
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


def cards(results: Results, run: Row, most: int = MOST_SERIES) -> list[Card]:
    """Largest first."""
    shown = periods_shown(run.horizon)
    room = min(most, MOST_POINTS // (2 * shown + 5 * run.horizon))
    picks = results.rows(_PICKS, room if run.series <= room else max(room // 2, 1))
    ids = column(picks, "unique_id")
    histories = grouped(results, _HISTORY, ids, shown)
    forecasts = grouped(results, _FORECAST, ids)
    return [
        Card(row, series.fan(f"Forecast of {name}", histories[name], forecasts[name]))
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
