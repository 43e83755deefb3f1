"""A file of forecasts as rows on a panel's series and periods."""

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.calendar import DAY, Calendar
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ReadSettings
from truecast.core.wording import listed, quoted
from truecast.ingest.cells.dates import read_dates, read_steps
from truecast.ingest.cells.text import as_text
from truecast.ingest.layout.head import Head
from truecast.ingest.layout.keys import Key
from truecast.ingest.sources.files import open_parts
from truecast.ingest.sources.source import Source
from truecast.ingest.table import Table
from truecast.planning.files import load_numbers, moments, series_of, unnamed
from truecast.planning.incumbent.columns import FLAG, Columns, find_columns
from truecast.tables import QUANTILES

NUMBERS = ["mean", *QUANTILES]


def read_forecasts(
    path: str, given: dict[str, str], panel: Panel, settings: ReadSettings
) -> tuple[pd.DataFrame, list[str]]:
    """With notes on how it was read. `row` is the series' in the panel, or -1."""
    source = Source(open_parts(path, ReadSettings()))
    head = Head(source, settings.missing)
    columns = find_columns(source, head, list(panel.keys), given)
    table = load_numbers(source, head, columns.labels, list(columns.numbers), settings)

    stated, dates = _dates(table, columns, panel.calendar, settings)
    periods = panel.calendar.periods(dates)
    is_made = "made" in columns.roles or (
        "cutoff" not in given and _are_days_made(stated, periods, panel.calendar)
    )
    rows, notes = _series(table, columns, panel)
    if is_made:
        notes.append(
            "Its cutoffs are taken as when each forecast was made, so we backtest from the period "
            f"before. If they are the last period seen, say {FLAG} cutoff=COLUMN."
        )
    if unused := [name for name in head.names if name not in (*columns.labels, *columns.numbers)]:
        notes.append(f"Columns not used: {listed(unused)}.")
    cutoffs = panel.calendar.periods(stated) - is_made
    places = pd.DataFrame({"row": rows, "stated": stated, "cutoff": cutoffs, "ds": periods})
    return _by_system(table, columns, places), notes


def _dates(
    table: Table, columns: Columns, calendar: Calendar, settings: ReadSettings
) -> list[pd.DatetimeIndex]:
    """The cutoffs and the dates. They are read as one, as either may show if days come first."""
    names = columns.roles.get("made") or columns.roles["cutoff"], columns.roles["date"]
    first, second = (table.labels[name] for name in names)

    def read(cells: pa.Array) -> pd.DatetimeIndex:
        are_steps = calendar.unit == "step"
        dates = read_steps(cells) if are_steps else read_dates(cells, settings.date_order)
        return moments(calendar, dates)

    if first.distinct.type != second.distinct.type or _differ(first.distinct, second.distinct):
        found = [read(each.distinct)[each.codes] for each in (first, second)]
    else:
        both = read(pa.concat_arrays([first.distinct, second.distinct]))
        found = [both[first.codes], both[second.codes + len(first.distinct)]]
    has_forecast = np.isfinite(table.values).any(axis=0)
    for name, dates in zip(names, found, strict=True):
        for row in np.flatnonzero(dates.isna() & has_forecast)[:1]:
            text = table.labels[name].text(np.array([row]))[0].as_py()
            raise InputError(f"{quoted(text)} in {table.where(row)} is not a date.")
    return [dates.fillna(dates.min()) for dates in found]


def _differ(first: pa.Array, second: pa.Array) -> bool:
    """Whether two columns write their dates in different ways."""
    one, other = (
        set(as_text(cells).to_pandas().str.replace(r"\w+", "", regex=True)) - {""}
        for cells in (first, second)
    )
    return one != other or not one


def _are_days_made(stated: pd.DatetimeIndex, periods: np.ndarray, calendar: Calendar) -> bool:
    """A period was not yet seen if forecasts start at it, or if the cutoff falls midway in it."""
    own = calendar.periods(stated)
    is_label = stated.normalize() == calendar.dates(own).normalize()
    is_last_day = calendar.periods(stated + DAY) > own
    return bool((periods - own).min() == 0 or np.mean(is_label | is_last_day) < 0.5)


def _series(table: Table, columns: Columns, panel: Panel) -> tuple[np.ndarray, list[str]]:
    if found := series_of(table, columns.keys, columns.roles.get("id"), panel):
        return found
    raise InputError(f"{unnamed(panel)}, named with {FLAG} id=COLUMN.")


def _by_system(table: Table, columns: Columns, places: pd.DataFrame) -> pd.DataFrame:
    """Systems may be named down a column, across the header, or both."""
    down = Key.of(table, [columns.roles["system"]]) if "system" in columns.roles else None
    names = next(iter(down.cells.values())).to_pylist() if down else [""]
    codes = down.codes if down else np.zeros(len(table), int)
    numbers = pd.DataFrame(
        table.values.T, columns=pd.MultiIndex.from_tuples(columns.numbers.values())
    )
    frames = []
    for across in numbers.columns.unique(0):
        models = np.array(
            [" ".join(filter(None, ["yours", name, across])) for name in names], object
        )
        frame = places.assign(model=models[codes]).join(numbers[across].reindex(columns=NUMBERS))
        frames.append(frame.dropna(subset=NUMBERS, how="all"))
    return pd.concat(frames, ignore_index=True)
