"""The role of each column, from the settings or else from the first rows."""

from dataclasses import dataclass

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.core.wording import listed, quoted
from truecast.ingest import vocabulary
from truecast.ingest.cells.text import count_distinct
from truecast.ingest.layout.dated_names import Dated, dates_in_names, parts_in_names
from truecast.ingest.layout.head import Head
from truecast.ingest.layout.time_columns import period_column, time_columns
from truecast.ingest.sources.files import FILE


@dataclass(frozen=True)
class Layout:
    """A value's date comes from its row, its column or both, and so does its series."""

    time: dict[str, str]  # the columns with a row's date, by the part of it that each holds
    values: dict[str, str]  # the columns to forecast, each with the name of its variable
    stamps: list[str]  # the date in each value column's name, if they have one
    keys: list[str]  # the columns that name a series, or may
    keys_are_settled: bool


def find_layout(head: Head, settings: ReadSettings) -> Layout:
    """The settings must name columns as the table spells them."""
    taken = {*settings.id, *settings.value, *settings.past, *settings.known, settings.tier_column}
    taken |= {settings.stockout, settings.like}
    free = [name for name in head.names if name not in taken]
    time, dated = _find_dates(head, free, settings)
    free = [name for name in free if name not in dated and name not in time.values()]
    keys = _possible_keys(head, free, list(time.values()), settings)
    if dated:
        values = {name: variable or "y" for name, (variable, _) in dated.items()}
    else:
        rest = [name for name in free if name not in keys and name not in settings.static]
        is_keyed = bool(settings.id) or any(map(vocabulary.is_id, keys))
        rest = [name for name in rest if not _is_serial(head, name, list(time.values()), settings)]
        chosen = settings.value or _value_columns(head, rest, list(time.values()), is_keyed)
        values = {name: name for name in chosen}
    named = settings.id or [name for name in free if name.lower() == "unique_id"]
    keys = [name for name in named if name in head.names] if named else keys
    return Layout(time, values, [date for _, date in dated.values()], keys, bool(named))


def _find_dates(
    head: Head, free: list[str], settings: ReadSettings
) -> tuple[dict[str, str], dict[str, Dated]]:
    """The columns that hold dates, and those that are named by one."""
    dated = dates_in_names([name for name in free if head.is_numeric(name) or head.is_empty(name)])
    others = [name for name in head.names if name not in dated and not head.is_counter(name)]
    # `date, sales_2023, sales_2024` has no column for each date, and `sku, launched, 2024, …` has.
    candidates = others[:1] if len(dated) > 2 else others
    has_date_column = any(not head.is_numeric(name) and head.is_dated(name) for name in candidates)
    if wanted := {name.lower() for name in settings.value}:
        dated = {name: found for name, found in dated.items() if found.variable in wanted}
    if dated and not has_date_column and not settings.time:
        are_years = all(len(date) == len("2024") for _, date in dated.values())
        period = period_column(head, others) if are_years else None
        return {"period": period} if period else {}, dated
    if not (time := time_columns(head, settings.time)):
        raise InputError(
            f"No dates were found in the columns {listed(head.names, 20)}, nor in their names. "
            "Write them as in 2024-01-31 or 2024 Q1, or name their column with --time."
        )
    if settings.value or "step" in time:
        return time, {}
    return time, parts_in_names(free, list(time) == ["year"])


def _possible_keys(
    head: Head, free: list[str], time: list[str], settings: ReadSettings
) -> list[str]:
    """Text, and whole numbers that act as names."""
    dates_repeat = not time or head.count(*time) < 0.7 * head.rows
    before_time = head.names[: min(map(head.names.index, time), default=0)]

    def is_key(name: str) -> bool:
        if not head.is_numeric(name):
            return not head.is_empty(name) or (vocabulary.is_id(name) and head.has(name, ".+"))
        # Among columns for each series, "NO" and "Store" are series too.
        may_name = dates_repeat or name in before_time or len(head.cells(name)) == 1
        is_code = vocabulary.is_id(name) or head.share(name, r"0\d+") > 0.1
        return name.lower() == "unique_id" or (may_name and is_code)

    keys = [name for name in free if is_key(name)]
    numbers = [name for name in free if name not in keys and head.is_numeric(name)]
    if not time:
        return keys or numbers[:1]
    if not dates_repeat or settings.combine or settings.id:
        return keys
    return _with_numbers_that_name(head, keys, numbers if settings.value else numbers[:-1], time)


def _with_numbers_that_name(
    head: Head, keys: list[str], numbers: list[str], time: list[str]
) -> list[str]:
    """Adds columns of whole numbers, each recurring on most dates, if they leave one row a date."""
    if head.count(*time, *keys) > 0.95 * head.rows:
        return keys
    longer = [key for key in keys if key != FILE]  # each file may hold other dates
    for name in filter(head.is_whole, numbers):
        if (cells := head.count(*time, *longer)) > 0.95 * head.rows:
            break
        dense = head.count(*longer, name) * head.count(*time) / 2
        if head.count(*time, *longer, name) > max(cells, dense):
            longer.append(name)
    longer += [FILE] * (FILE in keys)
    return longer if head.count(*time, *longer) > 0.95 * head.rows else keys


def _value_columns(head: Head, free: list[str], time: list[str], is_keyed: bool) -> list[str]:
    numbers = [name for name in free if head.is_numeric(name)]
    measures = [name for name in numbers if not _is_bookkeeping(head, name)] or numbers
    late = [name for name in free if head.is_empty(name) and not vocabulary.is_unnamed(name)]
    named = [name for name in measures + late if vocabulary.is_value(name)]
    for only in (named, measures, measures + late):
        if len(only) == 1:
            return only
    if not measures:
        raise InputError(
            f"None of the columns {listed(head.names, 20)} holds numbers to forecast. "
            "Name the column of values with --value or, if each row is one sale or event, count "
            "them with --freq D --combine count."
        )
    rows = head.filled(measures[0])
    dates = count_distinct([head.codes[name][rows] for name in time])
    if dates > 0.7 * rows.sum() and not is_keyed:
        return measures + late  # a column for each series
    raise InputError(
        f"Several columns could be the value: {listed(measures, 20)}. Choose with --value, such as "
        f"--value {quoted(measures[0])}, and repeat it to forecast several."
    )


def _is_serial(head: Head, name: str, time: list[str], settings: ReadSettings) -> bool:
    """The number of a receipt or an order shows by two of three signs."""
    if vocabulary.is_value(name) or vocabulary.is_sales(name) or not head.is_whole(name):
        return False
    is_named = vocabulary.is_serial(name)
    is_log = settings.combine == "sum" and (is_named or head.count(*time) < 0.95 * head.rows)
    return is_named + is_log + head.counts_up(name) >= 2


def _is_bookkeeping(head: Head, name: str) -> bool:
    """A row number, or a part of the date."""
    is_index = name == head.names[0] and vocabulary.is_unnamed(name) and head.is_counter(name)
    return is_index or name.startswith("__index_level") or vocabulary.date_part(name) is not None
