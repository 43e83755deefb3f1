"""A run's settings, from those that it was given and those of the run that it repeats."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from truecast import demo
from truecast.core.errors import InputError
from truecast.core.settings import Settings, anchored
from truecast.core.settings.running import DEMO_WAREHOUSE
from truecast.runner.inputs import require_source
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.record import RunRow

_ONLY_ONCE = {"accept_loss": False, "as_of": None}


@dataclass(frozen=True)
class Request:
    """What a run was asked to do."""

    settings: Settings
    stated: list[str]  # the names of those that it did not just take from the last run
    parent: RunRow | None  # the run that it re-executes


def request_from(
    given: Mapping[str, Any], usual: Warehouse, parent_id: str | None = None
) -> Request:
    """Without a file, the run repeats its parent or the last run."""
    given = {name: value for name, value in given.items() if value != ""}
    warehouse = Warehouse(given["warehouse"]) if given.get("warehouse") else usual
    parent, warehouse = _find_run(parent_id, warehouse) if parent_id else (None, warehouse)
    if given.get("file"):
        inherited = {}
    elif parent:
        inherited = _settings_of(parent, warehouse)
    else:
        inherited = last_settings(warehouse) or _demo_settings()
    settings = Settings.of(anchored({"warehouse": str(warehouse.root), **inherited, **given}))
    stated = Settings.model_fields if parent or not inherited else given
    return Request(settings, list(stated), parent)


def last_settings(warehouse: Warehouse) -> dict[str, Any]:
    """Those of the last run that succeeded, or else of the last that named a file which exists."""
    latest_first = _runs(warehouse)[::-1]
    succeeded = (run for run in latest_first if run.status == "succeeded")
    last = next(chain(succeeded, filter(_finds_its_file, latest_first)), None)
    return _settings_of(last, warehouse) | _ONLY_ONCE if last else {}


def _find_run(run_id: str, warehouse: Warehouse) -> tuple[RunRow | None, Warehouse]:
    """With the warehouse that has it. A first run from the UI went into the demo's."""
    for place in (warehouse, Warehouse(DEMO_WAREHOUSE)):
        if place.exists and (found := place.record.run(run_id)):
            return found, place
    return None, warehouse


def _runs(warehouse: Warehouse) -> list[RunRow]:
    return warehouse.record.runs if warehouse.exists else []


def _finds_its_file(run: RunRow) -> bool:
    try:
        require_source(run.source)
    except InputError:
        return False
    return True


def _settings_of(run: RunRow, warehouse: Warehouse) -> dict[str, Any]:
    stored = json.loads(run.settings)
    known = {name: value for name, value in stored.items() if name in Settings.model_fields}
    return known | {"warehouse": str(warehouse.root)}


def _demo_settings() -> dict[str, Any]:
    folder = Warehouse(DEMO_WAREHOUSE).root
    return {"file": str(demo.write_sample(folder)), "warehouse": str(folder)}
