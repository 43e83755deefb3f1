"""A panel as an Arrow file, with a row for each series."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.files import atomically
from truecast.core.panel import Panel, Ragged
from truecast.warehouse.folder import Warehouse

_GROUPS = ("keys", "labels", "static", "past", "known")  # of columns
_NEW_ITEMS = "new_items.arrow"  # beside the panel's own file


def save_panel(panel: Panel, path: Path) -> None:
    columns = {"id": pa.array(panel.ids, pa.string()), "start": panel.starts, "y": _lists(panel.y)}
    if panel.given_tiers is not None:
        columns["tier"] = panel.given_tiers
    if panel.stockouts:
        columns["stockouts"] = _lists(panel.stockouts)
    if panel.new_items:
        save_panel(panel.new_items, path.with_name(_NEW_ITEMS))
    for group in _GROUPS:
        for name, column in getattr(panel, group).items():
            columns[f"{group}:{name}"] = _lists(column) if isinstance(column, Ragged) else column
    calendar = json.dumps(asdict(panel.calendar), default=int)
    table = pa.table(
        columns, metadata={"calendar": calendar, "holidays": json.dumps(panel.holidays)}
    )
    with atomically(path) as draft, pa.ipc.new_file(draft, table.schema) as file:
        file.write_table(table)


def load_panel(path: Path, rows: np.ndarray | None = None) -> Panel:
    """The whole panel is mapped, not read; `rows` copies out just those series."""
    try:
        table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path} cannot be read ({error}). Restore it from a backup, or delete it and run all "
            "the steps, which then cannot compare the delivery with this one."
        ) from None
    table = table if rows is None else table.take(rows)
    columns = {name: _array(table[name].chunk(0)) for name in table.column_names}
    groups: dict[str, dict] = {group: {} for group in _GROUPS}
    for label, column in columns.items():
        group, _, name = label.partition(":")
        groups.get(group, {})[name] = column
    calendar = Calendar.of(json.loads(table.schema.metadata[b"calendar"]))
    groups["holidays"] = json.loads(table.schema.metadata.get(b"holidays", "{}"))
    ids, starts, y = columns["id"], columns["start"], columns["y"]
    rest: dict = groups | {
        "given_tiers": columns.get("tier"),
        "stockouts": columns.get("stockouts"),
    }
    if rows is None and has_new_items(path):
        rest["new_items"] = load_panel(path.with_name(_NEW_ITEMS))
    return Panel(ids, starts, y, calendar, **rest)


def published_panel(warehouse: Warehouse) -> Panel | None:
    success = warehouse.record.last_success
    path = warehouse.panel(success.fingerprint) if success and success.fingerprint else None
    return load_panel(path) if path and path.exists() else None


def has_new_items(path: Path) -> bool:
    return path.name != _NEW_ITEMS and path.with_name(_NEW_ITEMS).exists()


def _lists(column: Ragged) -> pa.Array:
    return pa.LargeListArray.from_arrays(column.offsets, column.values)


def _array(column: pa.Array) -> Any:
    if pa.types.is_large_list(column.type):
        return Ragged(column.values.to_numpy(), column.offsets.to_numpy())
    return column.to_numpy(zero_copy_only=False)
