"""What reading any planner's file takes: its numbers, its dates and the series of each row."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ReadSettings
from truecast.core.wording import listed, quoted
from truecast.ingest.cells.dates import Dates
from truecast.ingest.cells.numbers import NumberFormat, decimal_mark
from truecast.ingest.layout.head import Head
from truecast.ingest.layout.keys import Key
from truecast.ingest.sources.source import Source
from truecast.ingest.table import Table, load
from truecast.ingest.timing.zones import wall_clock

ID = r"unique id|series( id)?|id"


def words(name: str) -> str:
    """A column's name, however it is written."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()


@contextmanager
def prefixed(prefix: str) -> Iterator[None]:
    """A run reads several files, so a complaint says which one it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix} {error}") from None


def load_numbers(
    source: Source, head: Head, labels: list[str], numbers: list[str], settings: ReadSettings
) -> Table:
    cells, delimiter = head.cells(*numbers), source.parts[0].delimiter
    mark = decimal_mark(cells, cells, delimiter, settings.decimal if delimiter else None)
    table = load(source, labels, numbers, NumberFormat(mark, settings.missing))
    for (_, row), text in table.unreadable.items():
        raise InputError(f"{quoted(text)} in {table.where(row)} is not a number.")
    return table


def key_columns(names: list[str], keys: list[str]) -> list[str]:
    """The file's columns for the panel's keys, or none unless it has them all."""
    spelled = {words(name): name for name in names}
    own = [spelled.get(words(key), "") for key in keys]
    return own if all(own) else []


def series_of(
    table: Table, keys: list[str], id_column: str | None, panel: Panel
) -> tuple[np.ndarray, list[str]] | None:
    """The rows in the panel, or -1, with a note on those. None if nothing names the series."""
    if keys:
        names, ours = keys, list(panel.keys.values())
    elif id_column and (panel.keys or len(panel) > 1):
        names, ours = [id_column], [panel.ids]
    else:
        return (np.zeros(len(table), int), []) if len(panel) == 1 else None
    key = Key.of(table, names)
    theirs = pd.MultiIndex.from_arrays([cells.to_pandas() for cells in key.cells.values()])
    rows = pd.MultiIndex.from_arrays(ours).get_indexer(theirs)
    unknown = ["/".join(cells) for cells in theirs[rows < 0] if any(cells)]
    notes = [f"Series that the data lacks: {listed(unknown, 3)}."] if unknown else []
    return rows[key.codes], notes


def moments(calendar: Calendar, dates: Dates) -> pd.DatetimeIndex:
    """In the calendar's time zone."""
    clock = pd.DatetimeIndex(wall_clock(dates, calendar.timezone))
    if not calendar.timezone:
        return clock
    local = clock.tz_localize(calendar.timezone, np.ones(len(clock), bool), "shift_forward")
    exact = pd.DatetimeIndex(dates.clock - dates.offsets, tz="UTC").tz_convert(calendar.timezone)
    return exact.where(exact.notna(), local)


def named(pattern: str, names: list[str]) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, words(name))]


def unnamed(panel: Panel) -> str:
    return (
        f"Nothing names its series. It needs the columns {listed(list(panel.keys))}, or one "
        f"with ids such as {listed(panel.ids[:1])}"
    )
