"""A file of stock, with a row for each series."""

from pathlib import Path

import numpy as np
import pandas as pd

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings, ReadSettings, reading_of
from truecast.core.wording import listed, quoted
from truecast.engine.late import have_stopped
from truecast.ingest.layout.head import Head
from truecast.ingest.sources.files import open_parts
from truecast.ingest.sources.source import Source
from truecast.planning.files import (
    ID,
    key_columns,
    load_numbers,
    named,
    prefixed,
    series_of,
    unnamed,
    words,
)

_AMOUNT = r"((qty|quantity|units|stock|inventory) )?({})( (qty|quantity|units|stock))?"
ROLES = {
    "on_hand": _AMOUNT.format("on ?hand|in stock|stock|inventory|soh"),
    "on_order": _AMOUNT.format("on ?order|ordered|open orders?|in transit|incoming|inbound"),
    "pack_size": _AMOUNT.format("(case )?pack( ?size)?|case( size)?|(order )?multiple|lot size"),
    "minimum": _AMOUNT.format("min(imum)?( order)?|moq"),
}


def read_stock(panel: Panel, settings: ForecastSettings) -> tuple[pd.DataFrame, list[str]]:
    """Indexed by the series' rows, with notes. It may hold their lead times and service levels."""
    path = str(settings.stock)
    prefix = f"The stock in {Path(path).name}:"
    with prefixed(prefix):
        stock, notes = _read(path, panel, settings)
    return stock, [" ".join([prefix, *notes])] * bool(notes)


def _read(path: str, panel: Panel, settings: ForecastSettings) -> tuple[pd.DataFrame, list[str]]:
    reading = reading_of(settings)
    source = Source(open_parts(path, ReadSettings()))
    head = Head(source, reading.missing)
    keys = key_columns(head.names, list(panel.keys))
    ids = [] if keys else named(ID, head.names)[:1]
    roles = _roles(source, [name for name in head.names if name not in keys], settings)
    table = load_numbers(source, head, keys + ids, list(roles), reading)
    if not (found := series_of(table, keys, next(iter(ids), None), panel)):
        raise InputError(f"{unnamed(panel)}, named unique_id.")
    rows, notes = found
    stock = pd.DataFrame(table.values.T, columns=list(roles.values())).dropna(how="all")
    if not len(stock := stock[rows[stock.index] >= 0]):
        raise InputError(" ".join(["None of its rows is of a series in the data.", *notes]))
    for row in stock.index[pd.Index(rows[stock.index]).duplicated()][:1]:
        raise InputError(
            f"{quoted(panel.ids[rows[row]])} comes again in {table.where(row)}. "
            "Give one row for each series."
        )
    stock = stock.T.groupby(level=0).sum(min_count=1).T  # several may hold what is on its way
    for role in stock.columns.intersection(["on_order", "pack_size", "minimum"]):
        for row in stock.index[stock[role] < 0][:1]:
            raise InputError(f"The {words(role)} in {table.where(row)} is negative.")
    stock = stock.set_index(rows[stock.index])
    stock = stock.reindex(columns=stock.columns.union(list(ROLES)))
    is_lacking = stock.on_hand.reindex(np.arange(len(panel))).isna()
    if len(lacking := panel.ids[is_lacking & ~have_stopped(panel, panel.common_end, settings)]):
        notes.append(f"Series with no stock on hand given get no quantity: {listed(lacking, 3)}.")
    used = {*keys, *ids, *roles}
    if unused := [name for name in head.names if name not in used and head.is_numeric(name)]:
        notes.append(f"Columns not used: {listed(unused)}.")
    return stock, notes


def _roles(source: Source, names: list[str], settings: ForecastSettings) -> dict[str, str]:
    """By column."""
    roles = {name: role for role, pattern in ROLES.items() for name in named(pattern, names)}
    for role in ("lead_time", "service_level"):
        roles |= dict.fromkeys(source.found([getattr(settings, role) or ""]), role)
    if "on_hand" not in roles.values():
        raise InputError(f"None of {listed(names, 20)} holds the stock on hand. Name it on_hand.")
    for role in sorted({*roles.values()} - {"on_order"}):
        if len(twins := [name for name in roles if roles[name] == role]) > 1:
            raise InputError(f"The columns {listed(twins)} mean the same. Keep one.")
    return roles
