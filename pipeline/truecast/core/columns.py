"""Columns of arrays as the warehouse's tables."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from truecast.core.calendar import Calendar
from truecast.tables import SCHEMAS

Columns = dict[str, Any]  # dates are periods; a scalar stands for a whole column
Tables = Iterator[tuple[str, pa.Table]]  # each with its name, which may repeat


def to_table(name: str, columns: Columns, calendar: Calendar) -> pa.Table:
    """No columns give an empty table. NaN becomes null."""
    count = max((len(c) for c in columns.values() if not np.isscalar(c)), default=0)
    arrays = {}
    for field in SCHEMAS[name]:
        column, kind = columns[field.name] if columns else [], field.type
        if pa.types.is_timestamp(kind):
            periods, places = pd.factorize(np.broadcast_to(column, count))[::-1]
            arrays[field.name] = pa.array(calendar.labels(periods)).take(places)
        elif np.isscalar(column):
            arrays[field.name] = pa.repeat(pa.scalar(column, kind), count)
        else:
            arrays[field.name] = pa.array(column, kind, from_pandas=True)
    return pa.table(arrays)


def from_rows(name: str, rows: Iterable[tuple], calendar: Calendar) -> pa.Table:
    columns = zip(SCHEMAS[name].names, zip(*rows, strict=True), strict=False)
    return to_table(name, dict(columns), calendar)


def to_map(columns: dict[str, np.ndarray], count: int) -> pa.Array:
    """For each row, its text by the columns' names."""
    texts = pd.DataFrame(columns, index=range(count), dtype=str)
    names = pa.array([*texts] * count, pa.string())
    cells = pa.array(texts.to_numpy(object).ravel(), pa.string())
    return pa.MapArray.from_arrays(np.arange(count + 1) * texts.shape[1], names, cells)


def read_shards(folder: Path, columns: list[str], where: Any = None) -> pd.DataFrame:
    """A table from its folder, which has a Parquet file for each shard."""
    files = sorted(folder.glob("*.parquet"))
    return pq.read_table(files, columns=columns, filters=where, partitioning=None).to_pandas()
