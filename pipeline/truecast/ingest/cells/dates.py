"""Dates with their clock times and offsets, from text, timestamps or a spreadsheet's numbers."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.settings.reading import DateOrder
from truecast.ingest.cells.days import MONTH, read_days
from truecast.ingest.cells.text import Labels, as_text, matches

YEAR = r"(?:1[6-9]|2[01])\d\d"
SERIAL = r"4\d{4}"  # a spreadsheet's count of days, from 2009 to 2036
CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?"
_OFFSET = r"z|(?:utc|gmt)? ?[-+]\d\d?(?::?\d\d)?|utc|gmt"
# Enough to spot a date in a row or inside a column's name. Reading it is `read_dates`' job.
DATE = "|".join(
    [
        rf"\d{{1,4}}[-/._]\d\d?[-/._]\d{{1,4}}(?:[ t]{CLOCK}(?:{_OFFSET})?)?",
        rf"(?:\d\d?[-. ]*)?{MONTH}[-/._, ']*(?:\d\d?,? )?(?:{YEAR}|\d\d)",
        rf"{YEAR}[-/._ ]*(?:{MONTH}|[qhs]\d|[mw]\d\d?)",
        rf"(?:q\d|\dq|h\d|(?:w|wk|week) ?\d\d?)[-/_, ']*(?:fy ?)?(?:{YEAR}|\d\d)",
        rf"{YEAR}[-/_]\d\d?|\d\d?[-/]{YEAR}",
    ]
)
_STAMP = (
    rf"^(?P<day>.*?)(?:(?:,? +(?:at )?|t|_)(?P<clock>{CLOCK}|\d\d? ?[ap]m)"
    rf" ?(?:(?P<offset>{_OFFSET})|[a-z]{{2,4}}t)?(?: ?[(\[].*[)\]])?)?$"
)
_STEP = r"\d{1,7}(?:\.0)?"
_COMPACT = r"((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)([0-2]\d)(\d\d)?(\d\d)?"
_RANGE_END = r"^(.*\d{4}.*?)(?: (?:-|–|to) .*\d.*|/\d{4}-\d\d-\d\d)$"
_PLAUSIBLE = np.datetime64("1000"), np.datetime64("2200")
# Dates stored as a count: the range that such counts have, what they count from, and in what.
_COUNTS = [
    (10_000, 80_000, "1899-12-30", 86_400),  # a spreadsheet's days
    (1e8, 5e9, "1970-01-01", 1),
    (3e11, 5e12, "1970-01-01", 1e-3),
]


@dataclass(frozen=True)
class Dates:
    clock: np.ndarray  # datetime64 as a clock on the wall showed it; NaT where unreadable
    offsets: np.ndarray  # timedelta64 ahead of UTC; NaT where not stated
    zone: str | None = None  # where the column's type names one
    are_steps: bool = False  # 1, 2, 3, held as that many days into 1970


def read_dates(cells: pa.Array, order: DateOrder | None = None) -> Dates:
    """The dates in a column's distinct cells, whose form is decided over all of them."""
    unstated = np.full(len(cells), np.timedelta64("NaT", "us"))
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        local = _to_numpy(pc.local_timestamp(cells))
        return Dates(local, local - _to_numpy(cells), cells.type.tz)
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return Dates(_to_numpy(cells), unstated)
    if pa.types.is_string(cells.type):
        with suppress(pa.ArrowInvalid):  # unless all are ISO 8601, without an offset
            return Dates(_to_numpy(cells.cast(pa.timestamp("us"))), unstated)
    text = pc.utf8_lower(pc.utf8_normalize(as_text(cells), "NFKC"))
    if matches(text, _COMPACT).mean() > 0.9:  # or 2019010100 would pass for seconds since 1970
        text = pc.replace_substring_regex(pc.utf8_rpad(text, 14, "0"), _COMPACT, r"\1 \2:\3:\4")
    if (counted := _read_counts(text)) is not None:
        return Dates(counted, unstated)
    text = pc.replace_substring_regex(pc.replace_substring(text, "\n", " "), _RANGE_END, r"\1")
    day, clock, offset = map(Labels.of, pc.extract_regex(text, _STAMP).flatten())
    days = read_days(day.distinct.to_pylist(), order)
    return Dates(
        days[day.codes] + _read_clocks(clock.distinct)[clock.codes],
        _read_offsets(offset.distinct)[offset.codes],
    )


def are_steps(text: pa.Array) -> bool:
    """Whether distinct cells count 1, 2, 3, and so are no years, nor a spreadsheet's days."""
    whole = text.filter(matches(text, _STEP))
    if len(whole) < max(0.7 * len(text), 2):
        return False
    return int((_numbers(whole) < 1000).sum()) > 2 or not are_dates(whole)


def read_steps(cells: pa.Array) -> Dates:
    text = as_text(cells)
    steps = _numbers(pc.if_else(matches(text, _STEP), text, ""))
    clock = np.datetime64("1970-01-01") + _durations(steps * 86_400)
    return Dates(clock, np.full(len(cells), np.timedelta64("NaT", "us")), are_steps=True)


def are_dates(text: pa.Array) -> bool:
    """Whether most of the first cells read as dates, with the day or the month first."""
    text = text[:200]
    if matches(text, r"(?s).*\d.*").sum() < max(len(text) / 2, 1):
        return False
    clocks = read_dates(text, "dmy").clock, read_dates(text, "mdy").clock
    return any(((c > _PLAUSIBLE[0]) & (c < _PLAUSIBLE[1])).mean() >= 0.5 for c in clocks)


def _to_numpy(stamps: pa.Array) -> np.ndarray:
    return stamps.to_numpy(zero_copy_only=False).astype("M8[us]")


def _numbers(text: pa.Array) -> np.ndarray:
    """NaN for an empty text."""
    text = pc.if_else(pc.equal(text, ""), None, pc.replace_substring(text, ",", "."))
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _durations(seconds: np.ndarray) -> np.ndarray:
    return np.round(seconds * 1e6).astype("m8[us]")


def _read_counts(text: pa.Array) -> np.ndarray | None:
    is_count = matches(text, r"\d{4,13}(?:\.\d+)?")
    if is_count.sum() <= len(text) / 2:
        return None
    counts = _numbers(pc.if_else(is_count, text, ""))
    for low, high, origin, seconds in _COUNTS:
        if low < np.nanmedian(counts) < high:
            elapsed = np.where(counts < high, np.round(counts * seconds), np.nan)
            return np.datetime64(origin) + _durations(elapsed)
    months = counts * 12  # 1949.083 is February 1949, as R writes it
    if np.nanmax(counts) < 2200 and np.nanmax(counts % 1) > 0:
        exact = np.where(abs(months - months.round()) < 0.06, months.round() - 1970 * 12, np.nan)
        if np.isnan(exact).sum() == (~is_count).sum():
            return (np.datetime64("1970-01") + exact.astype("m8[M]")).astype("M8[us]")
    return None


def _read_clocks(text: pa.Array) -> np.ndarray:
    """Time since midnight. Meters end their day at 24:00, which date libraries refuse."""
    pattern = r"^(?P<h>\d*):?(?P<m>\d*):?(?P<s>\d*(?:[.,]\d+)?) ?(?P<half>[ap]?)"
    *figures, half = pc.extract_regex(text, pattern).flatten()
    hours, minutes, seconds = (np.nan_to_num(_numbers(figure)) for figure in figures)
    possible = (hours <= 24) & (minutes < 60) & (seconds <= 60)
    hours = np.where(matches(half, ""), hours, hours % 12 + 12 * matches(half, "p"))
    return _durations(np.where(possible, hours * 3600 + minutes * 60 + seconds, np.nan))


def _read_offsets(text: pa.Array) -> np.ndarray:
    parts = pd.Series(text.to_pylist()).str.extract(r"([-+])(\d\d?):?(\d\d)?$")
    minutes = parts[1].astype(float).fillna(0) * 60 + parts[2].astype(float).fillna(0)
    seconds = np.where(parts[0] == "-", -60, 60) * minutes.to_numpy()
    return _durations(np.where(matches(text, ""), np.nan, seconds))
