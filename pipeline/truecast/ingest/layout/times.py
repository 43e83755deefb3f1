"""Where a table keeps its dates: in a column, in several, in its column names, or in both."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from truecast.errors import InputError
from truecast.ingest import vocabulary
from truecast.ingest.cells.dates import CLOCK, DATE, YEAR, are_dates
from truecast.ingest.cells.days import MONTH, frequency_named, in_english
from truecast.ingest.cells.text import Labels, as_text, combinations, count_distinct
from truecast.ingest.layout.head import Head
from truecast.ingest.wording import listed

# What goes before each part when they are joined into one text, in this order.
_JOINTS = {
    "date": "",
    "year": "",
    "period": "-",
    "quarter": "-Q",
    "week": "-W",
    "month": "-",
    "day": "-",
    "clock": " ",
    "hour": " ",
    "minute": ":",
}
_DATE_IN_NAME = re.compile(
    rf"(?<![^\W_])(?:{DATE}|{YEAR}(?:[01]\d(?:[0-3]\d)?)?)(?![^\W_])|(?<=^[a-z]){YEAR}$", re.I
)


def time_columns(head: Head, given: str | None) -> dict[str, str]:
    """The columns that make up a row's date, by the part that each holds. Empty if none does."""
    parts = {
        part: name
        for name in reversed(head.names)
        if (part := vocabulary.date_part(name)) and not head.is_empty(name)
    }
    if (column := given or _date_column(head)) is None:
        return {}
    found = {"date": column}
    if head.share(column, YEAR) > 0.5:
        finer = [["month", "day"], ["month"], ["week"], ["quarter"], ["period"], []]
        chosen = next(
            names for names in finer if all(parts.get(n, column) != column for n in names)
        )
        found = {"year": column} | {part: parts[part] for part in chosen}
        if "day" not in found:
            return found
    if head.share(column, r".*\d:\d\d.*") > head.share(column, r".*00:00:00[.0]*"):
        return found
    if clocks := [n for n in head.names if not head.is_numeric(n) and head.share(n, CLOCK) > 0.5]:
        hands = {"clock": clocks[0]}
    else:
        hands = {part: parts[part] for part in ("hour", "minute") if part in parts}
    # Only where it tells rows apart: a daily table may note the time of each day's peak.
    days = [head.codes[name] for name in found.values()]
    moments = count_distinct(days + [head.codes[name] for name in hands.values()])
    return (
        found | hands
        if moments > count_distinct(days) and "minute" not in list(hands)[:1]
        else found
    )


def _date_column(head: Head) -> str | None:
    written = [name for name in head.names if not head.is_numeric(name) and head.is_dated(name)]
    varying = [name for name in written if len(head.cells(name)) > 1]  # not the date of export
    first = next((name for name in head.names if not vocabulary.is_unnamed(name)), None)
    numbers = [
        name
        for name in head.names
        if head.is_numeric(name)
        and (
            vocabulary.mentions_time(name)
            or (name in (first, head.names[0]) and _is_plain(head, name))
        )
        and head.is_dated(name)
    ]
    dated = varying or numbers or written
    if len(dated) < 2 or "ds" in dated:
        return "ds" if "ds" in dated else next(iter(dated), None)
    # A period's start and end, or a date and its month, tell the same story: take the finest.
    finest = max(dated, key=lambda name: len(head.cells(name)))
    stories = count_distinct([head.codes[name] for name in dated])
    if stories <= 1.02 * count_distinct([head.codes[finest]]):
        return next(
            name for name in dated if len(head.cells(name)) >= 0.98 * len(head.cells(finest))
        )
    if len(named := [name for name in dated if vocabulary.is_time(name)]) == 1:
        return named[0]
    raise InputError(f"Several columns hold dates: {listed(dated)}. Choose one with --time.")


def _is_plain(head: Head, name: str) -> bool:
    """Numbers that can be taken for dates without a name that says so."""
    return not vocabulary.is_id(name) and head.share(name, rf"{YEAR}(?:[01]\d(?:[0-3]\d)?)?") > 0.8


def dates_in_names(names: list[str]) -> dict[str, tuple[str, str]]:
    """For columns such as "Searches: Oct 2020", the variable and the date that each names."""
    found = {}
    for name, text in zip(names, in_english([name.lower() for name in names]), strict=True):
        if match := _DATE_IN_NAME.search(text):
            rest = re.sub(r"\[yr\d+\]|\(\d+\)$", "", text.replace(match[0], "", 1))
            found[name] = re.sub(r"^\W+|[\W_]+$", "", rest), match[0]
    # Columns of yearly or quarterly totals stand among finer ones.
    grains = {name: frequency_named(date) for name, (_, date) in found.items()}
    usual = max(counts := Counter(grains.values()), key=counts.__getitem__, default=None)
    found = {
        n: pair for n, pair in found.items() if grains[n] == usual or grains[n] not in ("YS", "QS")
    }
    variables = Counter(variable for variable, _ in found.values())
    found = {n: (v, date) for n, (v, date) in found.items() if variables[v] > 1 or not v}
    return found if are_dates(pa.array([date for _, date in found.values()], pa.string())) else {}


def parts_in_names(names: list[str], time: dict[str, str]) -> dict[str, str]:
    """Columns that finish each row's date: months or quarters after a year, or times after a day."""
    form = rf"{MONTH}\.?|q[1-4]" if list(time) == ["year"] else CLOCK
    texts = in_english([name.lower() for name in names])
    found = {name: t for name, t in zip(names, texts, strict=True) if re.fullmatch(form, t)}
    if months := {name: text for name, text in found.items() if text[0] != "q"}:
        found = months
    return found if len(found) >= 4 else {}


def joined(parts: dict[str, Labels]) -> Labels:
    """One column of dates from the columns that hold their parts."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    codes, cells = combinations(list(parts.values()))
    pieces = []
    for part, column in zip(parts, map(as_text, cells), strict=True):
        if part == "date":
            column = pc.replace_substring_regex(column, r"[ T]00:00:00[.0]*$", "")
        elif part in ("quarter", "week"):
            column = pc.replace_substring_regex(column, r"^\D*0?", "")
        elif part == "minute":
            column = pc.utf8_lpad(column, 2, "0")
        pieces += [_JOINTS[part], column]
    pieces += [":00"] * (list(parts)[-1] == "hour")
    return Labels(codes, pc.binary_join_element_wise(*pieces, ""))
