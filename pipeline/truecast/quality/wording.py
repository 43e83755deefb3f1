"""Rows and numbers as people read them."""

import numpy as np
import pandas as pd

from truecast.quality.records import EXAMPLES


def examples_of(rows: pd.DataFrame) -> list[dict[str, str]]:
    records = rows.head(EXAMPLES).to_dict("records")
    return [{name: _text(value) for name, value in row.items()} for row in records]


def _text(value: object) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, pd.Timestamp):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, float):
        digits = 4 if abs(value) < 1 else 2
        return np.format_float_positional(value, digits, fractional=abs(value) >= 1, trim="-")
    return str(value)
