"""The role of each column, from the settings or else from the first rows."""

from dataclasses import dataclass, field

from truecast.errors import InputError
from truecast.ingest import vocabulary
from truecast.ingest.cells.text import count_distinct
from truecast.ingest.layout.head import Head
from truecast.ingest.layout.times import dates_in_names, parts_in_names, time_columns
from truecast.ingest.wording import listed, quoted
from truecast.settings import ReadSettings


@dataclass(frozen=True)
class Layout:
    """A value's date comes from its row, its column or both, and so does its series."""

    time: dict[str, str]  # the columns with a row's date, by the part of it that each holds
    values: dict[str, str]  # the columns to forecast, each with the name of its variable
    keys: list[str]  # the columns that name a series, or may
    keys_are_settled: bool
    stamps: list[str] = field(default_factory=list)  # the date in each value column's name


def find_layout(head: Head, settings: ReadSettings) -> Layout:
    """The settings name columns as the table spells them."""
    taken = {*settings.id, *settings.past, *settings.known, settings.tier_column, settings.time}
    free = [name for name in head.names if name not in taken]
    if columns := _dated_columns(head, free, settings):
        time = {}
        values = {name: variable or "y" for name, (variable, _) in columns.items()}
        stamps = [date for _, date in columns.values()]
    elif not (time := time_columns(head, settings.time)):
        raise InputError(
            f"No dates were found in the columns {listed(head.names, 20)}, nor in their names. "
            "Name the column of dates with --time."
        )
    else:
        free = [name for name in free if name not in time.values()]
        parts = {} if settings.value else parts_in_names(free, time)
        values, stamps = dict.fromkeys(parts, "y"), list(parts.values())

    free = [name for name in free if name not in values and name not in settings.value]
    keys = _possible_keys(head, free, time, settings)
    if not values:
        free = [name for name in free if name not in keys and name not in settings.static]
        chosen = settings.value or _value_columns(head, free, time)
        values = {name: name for name in chosen}
    if settings.id:
        return Layout(
            time, values, [name for name in settings.id if name in head.names], True, stamps
        )
    if named := [name for name in free + keys if name.lower() == "unique_id"]:
        return Layout(time, values, named[:1], True, stamps)
    return Layout(time, values, keys, False, stamps)


def _dated_columns(
    head: Head, free: list[str], settings: ReadSettings
) -> dict[str, tuple[str, str]]:
    """In a table with a column for each date, those columns."""
    columns = dates_in_names([n for n in free if head.is_numeric(n) or head.is_empty(n)])
    if settings.time or not columns:
        return {}
    others = [name for name in head.names if name not in columns]
    # `date, sales_2023, sales_2024` is not such a table, and `sku, launched, Jan 2024, …` is.
    leading = [name for name in others if not head.is_counter(name)][:1]
    if any(
        head.is_dated(n) and not head.is_numeric(n)
        for n in (leading if len(columns) > 2 else others)
    ):
        return {}
    wanted = {name.lower() for name in settings.value}
    return {name: pair for name, pair in columns.items() if not wanted or pair[0] in wanted}


def _possible_keys(
    head: Head, free: list[str], time: dict[str, str], settings: ReadSettings
) -> list[str]:
    """Text, and whole numbers that act as names."""
    dates = [head.codes[name] for name in time.values()]
    repeats = not time or count_distinct(dates) < 0.7 * head.rows
    before_time = head.names[: min(map(head.names.index, time.values()), default=0)]

    def is_key(name: str) -> bool:
        if not head.is_numeric(name):
            return not head.is_empty(name) or vocabulary.is_id(name)
        # Among columns for each series, "NO" and "Store" are series too.
        may_name = repeats or name in before_time or len(head.cells(name)) == 1
        named = vocabulary.is_id(name) or name.lower() == "unique_id"
        return may_name and (named or head.share(name, r"0\d+") > 0.1)

    keys = [name for name in free if is_key(name)]
    numbers = [name for name in free if name not in keys and head.is_numeric(name)]
    if not time:
        return keys or numbers[:1]
    if not repeats or settings.combine or settings.id:
        return keys
    return keys + _numbers_that_name(head, numbers if settings.value else numbers[:-1], dates, keys)


def _numbers_that_name(head: Head, numbers: list[str], dates: list, keys: list[str]) -> list[str]:
    """Columns of numbers, each recurring on most dates, that leave one row a date."""
    found: list[str] = []
    for name in [*filter(head.is_whole, numbers), None]:
        key = [head.codes[name] for name in keys + found]
        if (cells := count_distinct(dates + key)) > 0.95 * head.rows:
            return found
        if name:
            longer = [*key, head.codes[name]]
            more = count_distinct(dates + longer)
            if more > max(cells, count_distinct(longer) * count_distinct(dates) / 2):
                found.append(name)
    return []


def _value_columns(head: Head, free: list[str], time: dict[str, str]) -> list[str]:
    numbers = [name for name in free if head.is_numeric(name)]
    measures = [
        name
        for name in numbers
        if not vocabulary.date_part(name)
        and not (name == head.names[0] and vocabulary.is_unnamed(name) and head.is_counter(name))
        and not name.startswith("__index_level")
    ] or numbers
    if not measures:
        blank = [name for name in free if head.is_empty(name) and not vocabulary.is_unnamed(name)]
        if len(blank) == 1:
            return blank  # its values may begin further down
        raise InputError(
            f"None of the columns {listed(head.names, 20)} holds numbers to forecast. "
            "Name the column of values with --value."
        )
    named = [name for name in measures if vocabulary.is_value(name)]
    if len(named) == 1 or len(measures) == 1:
        return named or measures
    rows = head.filled(measures[0])
    dates = count_distinct([head.codes[name][rows] for name in time.values()])
    labels = [name for name in head.names if name not in free and not head.is_empty(name)]
    if dates > 0.7 * rows.sum() and not any(map(vocabulary.is_id, labels)):
        late = [name for name in free if head.is_empty(name) and not vocabulary.is_unnamed(name)]
        return measures + late  # a column for each series
    raise InputError(
        f"Several columns could be the value: {listed(measures, 20)}. Choose with --value, such as "
        f"--value {quoted(measures[0])}, and repeat it to forecast several."
    )
