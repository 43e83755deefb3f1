"""The settings of ingest, which `truecast inspect` takes too."""

import re
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from pydantic import field_validator

from truecast.core.settings.base import Section

DateOrder = Literal["dmy", "mdy", "ymd"]


class ReadSettings(Section):
    """How a file becomes a panel."""

    query: str | None = None
    """The SQL that selects the rows, where the source is a database."""
    as_of: str | None = None
    """Replay a past delivery: use only the values dated up to this day, such as 2024-03-31."""
    id: list[str] = []
    """A column that names the series. Repeat it for a key of several columns, or say none."""
    time: str | None = None
    """The column of dates."""
    value: list[str] = []
    """A column to forecast. Repeat it for several."""
    freq: str | None = None
    """The frequency, such as 15min, h, D, B, W, MS, QS or YS. Inferred if not given."""
    timezone: str | None = None
    """The time zone of the file's clock times, such as Europe/Berlin."""
    sheet: str | None = None
    """The sheet of a workbook."""
    encoding: str | None = None
    """The encoding of a text file, such as cp1250. Detected if not given."""
    date_order: DateOrder | None = None
    """How to read a date such as 01/02/03, where the column does not show it."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark. It is needed only where the numbers do not show it."""
    missing: list[str] = []
    """One more text or number that stands for a missing value, such as -999."""
    combine: Literal["sum", "mean", "last", "count"] | None = None
    """What to do with several rows for one series and period, as in a transaction log."""
    absent: Literal["zero", "unknown"] | None = None
    """What a date without a value means. Decided from the data where that is clear."""
    tier_column: str | None = None
    """A column that gives each series' tier, in place of tiers by length of history."""
    static: list[str] = []
    """A covariate column with one value for each series, such as its category."""
    past: list[str] = []
    """A covariate column that is only known once its date has passed, such as temperature."""
    known: list[str] = []
    """A covariate column that is known ahead, such as a planned price."""
    stockout: str | None = None
    """A column that marks the periods whose sales understate demand, as the item ran out."""
    like: str | None = None
    """A column that names, for a new item, an older one that it should sell like."""
    future: str | None = None
    """A second file, with future values of the known columns."""
    holidays: list[str] = []
    """A country or region whose public holidays are a covariate, such as US or AU-VIC."""
    events: dict[str, dict[str, Any]] = {}
    """Events by name, each with its `dates` and, optionally, the `series` that it affects."""

    @field_validator("as_of", mode="before")
    @classmethod
    def _a_date(cls, given: Any) -> str | None:
        if given is None:
            return None
        text = str(given).strip().replace("/", "-").replace("T", " ").removesuffix(" 00:00:00")
        with suppress(ValueError):
            if re.fullmatch(r"\d{4}-\d\d(-\d\d( \d\d:\d\d(:\d\d)?)?)?", text):
                end_of(text)
                return text
        raise ValueError("Write it as 2024-03-31, or 2024-03-31 18:00")


def end_of(as_of: str) -> np.datetime64:
    """When the day, month or minute that it names is over."""
    start = np.datetime64(as_of)
    unit, _ = np.datetime_data(start.dtype)
    return (start + np.array(1, f"m8[{unit}]")).astype("datetime64[s]")
