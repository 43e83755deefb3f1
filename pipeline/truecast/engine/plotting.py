"""The picture that `Forecaster.plot` gives."""

from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.charts import series
from truecast.charts.picture import Picture
from truecast.core.errors import InputError
from truecast.core.wording import listed, quoted

_MOST_COMPARED = 10_000


def row_of(ids: np.ndarray, unique_id: object) -> int:
    """A lone series need not be named."""
    if unique_id is None and len(ids) > 1:
        raise InputError(f"Name the series to plot, such as {quoted(ids[0])}.")
    wanted = ids[0] if unique_id is None else str(unique_id)
    if not len(rows := np.flatnonzero(ids == wanted)):
        similar = get_close_matches(wanted, ids[:_MOST_COMPARED].tolist(), 5, cutoff=0)
        raise InputError(f"No series has the id {quoted(wanted)}. Try {listed(similar)}.")
    return int(rows[0])


def picture_of(unique_id: str, tables: dict[str, pa.Table]) -> Picture:
    def columns(name: str, last: int | None = None) -> series.Columns:
        rows = tables[name].filter(pc.field("unique_id") == unique_id)[-(last or 0) :]
        is_zoned = getattr(rows["ds"].type, "tz", None)
        rows = rows.append_column(
            "date", pc.local_timestamp(rows["ds"]) if is_zoned else rows["ds"]
        )
        return {name: rows[name].to_numpy() for name in rows.column_names}

    forecast = columns("forecasts")
    shown = series.periods_shown(len(forecast["step"]))
    history = columns("observations", shown) if "observations" in tables else None
    if history:
        history["value"] = np.where(history["is_filled"], history["y_used"], history["y"])
    chart = series.fan(f"Forecast of {unique_id}", history, forecast).resized(260)
    return Picture([chart, *filter(None, [series.drivers(columns("drivers"))])])
