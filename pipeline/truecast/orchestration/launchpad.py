"""The settings model as Dagster's config schema, and a run's settings from what was filled in."""

import json
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

import dagster as dg

from truecast import demo
from truecast.orchestration.home import served_warehouse
from truecast.settings import Settings, anchored, help_text, value_type
from truecast.settings.running import DEMO_WAREHOUSE
from truecast.warehouse.folder import Warehouse

_NO_FILE = "Leave it blank to repeat the last run, with any changes given here, or to run the demo."


def config_schema() -> dict[str, dg.Field]:
    """The fields have no defaults here, so that one left out can come from the last run."""
    fields = {
        name: dg.Field(
            dg.Noneable(_config_type(name, value_type(name))),
            is_required=False,
            description=help_text(name),
        )
        for name in Settings.model_fields
    }
    return fields | {"file": dg.Field(str, "", description=f"{help_text('file')} {_NO_FILE}")}


def run_config(given: Mapping[str, Any]) -> dict[str, Any]:
    return {"resources": {"run": {"config": dict(given)}}}


def settings_from(config: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in config.items() if value != ""}
    warehouse = Warehouse(given["warehouse"]) if given.get("warehouse") else served_warehouse()
    inherited = {} if given.get("file") else last_settings(warehouse) or _demo_settings()
    return Settings.of(anchored({"warehouse": str(warehouse.root), **inherited, **given}))


def last_settings(warehouse: Warehouse) -> dict[str, Any]:
    """Those of the last run that succeeded, or else of the last that tried."""
    runs = warehouse.record.runs if warehouse.exists else []
    if not runs:
        return {}
    stored = json.loads((warehouse.record.last_success or runs[-1]).settings)
    known = {name: value for name, value in stored.items() if name in Settings.model_fields}
    return known | {"warehouse": str(warehouse.root)}


def _demo_settings() -> dict[str, Any]:
    folder = Warehouse(DEMO_WAREHOUSE).root
    return {"file": str(demo.write_sample(folder)), "warehouse": str(folder)}


def _config_type(name: str, kind: Any) -> Any:
    container, members = get_origin(kind), get_args(kind)
    if container is Literal:
        return dg.Enum(name, [dg.EnumValue(str(choice), choice) for choice in members])
    if container is list:
        return dg.Array(_config_type(name, members[0]))
    return dg.Permissive() if container is dict else kind
