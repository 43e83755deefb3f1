"""The column that holds each row's date, or the columns that hold its parts."""

import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.errors import InputError
from truecast.core.wording import listed
from truecast.ingest import vocabulary
from truecast.ingest.cells.dates import CLOCK, YEAR
from truecast.ingest.cells.days import MONTH, months_in_english
from truecast.ingest.cells.text import Labels, as_text, combinations, matches
from truecast.ingest.layout.head import Head

# What goes before each part when they are joined into one text.
_JOINTS = {
    "period": "-",
    "quarter": "-Q",
    "week": "-W",
    "ordinal": "-D",
    "month": "-",
    "day": "-",
    "clock": " ",
    "hour": " ",
    "minute": ":",
}
_AFTER_A_YEAR = [["month", "day"], ["ordinal"], ["month"], ["week"], ["quarter"], ["period"]]
_DIGITS_OF_A_DATE = rf"{YEAR}(?:[01]\d(?:[0-3]\d)?)?"


def time_columns(head: Head, given: str | None) -> dict[str, str]:
    """The columns that make up a row's date, by the part that each holds. Empty if none does."""
    if (column := given or _date_column(head) or _step_column(head)) is None:
        return {}
    if head.is_stepped(column):
        return {"step": column}
    others = [name for name in head.names if name != column and not head.is_empty(name)]
    parts = {part: name for name in others[::-1] if (part := vocabulary.date_part(name))}
    if head.share(column, rf"{YEAR}(?:\.0)?") <= 0.5:
        day = {"date": column}
    else:
        if period := period_column(head, others):
            parts["period"] = period
        finer = next((names for names in _AFTER_A_YEAR if set(names) <= set(parts)), [])
        day = {"year": column} | {part: parts[part] for part in finer}
        if not {"day", "ordinal"} & set(day):
            return day
    if head.share(column, r".*\d:\d\d.*") > head.share(column, r".*00:00:00[.0]*"):
        return day
    # A clock counts only where it tells rows apart: a daily table may note each day's peak time.
    moment = day | _clock_columns(head, others, parts)
    return moment if head.count(*moment.values()) > head.count(*day.values()) else day


def period_column(head: Head, names: list[str]) -> str | None:
    """A column that names parts of a year, such as March or Q1."""
    for name in names:
        if not head.is_numeric(name) and 4 <= len(cells := head.cells(name)) <= 16:
            text = months_in_english(pc.utf8_lower(cells).to_pylist())
            if matches(pa.array(text), rf"{MONTH}\.?|q[1-4]").mean() > 0.7:
                return name
    return None


def _clock_columns(head: Head, names: list[str], parts: dict[str, str]) -> dict[str, str]:
    for name in names:
        if not head.is_numeric(name) and head.share(name, CLOCK) > 0.5:
            return {"clock": name}
    return {p: parts[p] for p in ("hour", "minute") if p in parts} if "hour" in parts else {}


def _date_column(head: Head) -> str | None:
    written = [name for name in head.names if not head.is_numeric(name) and head.is_dated(name)]
    varying = [name for name in written if len(head.cells(name)) > 1]  # not the date of export
    dated = varying or _numbers_that_are_dates(head) or written
    if len(dated) < 2 or "ds" in dated:
        return "ds" if "ds" in dated else next(iter(dated), None)
    # A period's start and end, or a date and its month, tell the same story: take the finest.
    stories = head.count(*dated)
    if finest := [name for name in dated if head.count(name) >= 0.98 * stories]:
        return finest[0]
    if len(named := [name for name in dated if vocabulary.is_time(name)]) == 1:
        return named[0]
    raise InputError(f"Several columns hold dates: {listed(dated)}. Choose one with --time.")


def _step_column(head: Head) -> str | None:
    """Only if it is the one column named as time: a month beside a day wants a year."""
    named = [name for name in head.names if vocabulary.is_step(name)]
    named = ["ds"] if "ds" in named else named
    return named[0] if len(named) == 1 and head.is_stepped(named[0]) else None


def _numbers_that_are_dates(head: Head) -> list[str]:
    """By their name, or by leading the table with digits such as 2024 or 20240131."""
    leading = {head.names[0], next((n for n in head.names if not vocabulary.is_unnamed(n)), None)}

    def may_be(name: str) -> bool:
        leads = name in leading and not vocabulary.is_id(name)
        return vocabulary.mentions_time(name) or (
            leads and head.share(name, _DIGITS_OF_A_DATE) > 0.8
        )

    return [
        name
        for name in head.names
        if head.is_numeric(name) and may_be(name) and head.is_dated(name)
    ]


def joined(parts: dict[str, Labels]) -> Labels:
    """One column of dates from the columns that hold their parts."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    codes, cells = combinations(list(parts.values()))
    pieces = []
    for part, column in zip(parts, map(as_text, cells), strict=True):
        column = pc.replace_substring_regex(column, r"^(\d+)\.0$", r"\1")  # once held as floats
        if part == "date":
            column = pc.replace_substring_regex(column, r"[ T]00:00:00[.0]*$", "")
        elif part in ("quarter", "week"):
            column = pc.replace_substring_regex(column, r"^\D*0?(\d)", r"\1")
        elif part == "minute":
            column = pc.utf8_lpad(column, 2, "0")
        pieces += [_JOINTS.get(part, ""), column]
    pieces += [":00"] * (list(parts)[-1] == "hour")
    return Labels(codes, pc.binary_join_element_wise(*pieces, ""))
