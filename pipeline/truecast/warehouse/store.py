"""A panel as an Arrow file, with a row for each series."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.files import atomically
from truecast.core.panel import Panel, Ragged, offsets_of, ranges
from truecast.ingest import limits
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
    panel = _panel(_mapped(path) if rows is None else _mapped(path).take(rows))
    if rows is None and has_new_items(path):
        return replace(panel, new_items=load_panel(path.with_name(_NEW_ITEMS)))
    return panel


def join_panels(paths: list[Path]) -> tuple[Panel, np.ndarray]:
    """In order of id, with the place in `paths` that each series came from.

    Its values are in a temporary file beside them, as they may not fit in memory.
    """
    tables = [*map(_mapped, paths)]
    whole, sizes = pa.concat_tables(tables), [*map(len, tables)]
    order = pc.sort_indices(whole["id"]).to_numpy()
    places = np.split(np.argsort(order), np.cumsum(sizes)[:-1])

    def joined(name: str) -> pa.Array:
        if not pa.types.is_large_list(whole[name].type):
            what, remedy = f"The series' {name} takes {{}} bytes", "Split the data."
            limits.refuse_past(limits.MAX_TEXT, whole[name].nbytes, what, remedy)
            return whole[name].combine_chunks().take(order)
        offsets = offsets_of(pc.list_value_length(whole[name]).to_numpy()[order])
        with TemporaryFile(dir=paths[0].parent) as file:
            np.zeros(offsets[-1]).tofile(file)  # a full disk would crash a write to a sparse one
            values = np.asarray(np.memmap(file, float, "r+"))
        for path, rows in zip(paths, places, strict=True):
            own = _array(_mapped(path)[name].chunk(0))  # mapped anew, to be let go of at once
            values[ranges(offsets[rows], own.lengths)] = own.values
        return _lists(Ragged(values, offsets))

    columns = {name: joined(name) for name in whole.column_names}
    owners = np.repeat(np.arange(len(paths)), sizes)[order]
    return _panel(pa.table(columns, metadata=whole.schema.metadata)), owners


def published_panel(warehouse: Warehouse) -> Panel | None:
    return load_panel(path) if (path := warehouse.published_panel) else None


def has_new_items(path: Path) -> bool:
    return path.name != _NEW_ITEMS and path.with_name(_NEW_ITEMS).exists()


def _mapped(path: Path) -> pa.Table:
    try:
        return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path} cannot be read ({error}). Restore it from a backup, or delete it and run all "
            "the steps, which then cannot compare the delivery with this one."
        ) from None


def _panel(table: pa.Table) -> Panel:
    ids = _array(table["id"].chunk(0))  # a lone key shares them, as Python's strings are large
    columns = {
        name: ids if column.equals(table["id"]) else _array(column.chunk(0))
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    groups: dict[str, dict] = {group: {} for group in _GROUPS}
    for label, column in columns.items():
        group, _, name = label.partition(":")
        groups.get(group, {})[name] = column
    calendar = Calendar.of(json.loads(table.schema.metadata[b"calendar"]))
    groups["holidays"] = json.loads(table.schema.metadata.get(b"holidays", "{}"))
    rest: dict = groups | {
        "given_tiers": columns.get("tier"),
        "stockouts": columns.get("stockouts"),
    }
    return Panel(ids, columns["start"], columns["y"], calendar, **rest)


def _lists(column: Ragged) -> pa.Array:
    return pa.LargeListArray.from_arrays(column.offsets, column.values)


def _array(column: pa.Array) -> Any:
    if pa.types.is_large_list(column.type):
        return Ragged(column.values.to_numpy(), column.offsets.to_numpy())
    return column.to_numpy(zero_copy_only=False)
