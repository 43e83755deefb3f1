"""A data set's assets, checks, jobs, schedule and sensors, as one `Definitions`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import dagster as dg

from truecast.core.errors import InputError
from truecast.core.settings import Settings, anchored
from truecast.orchestration import assets, automation, home, jobs
from truecast.orchestration.data_set import DataSet
from truecast.orchestration.marts import marts
from truecast.orchestration.publishing import publishing
from truecast.orchestration.resource import launchpad_settings, run_resource
from truecast.warehouse.folder import Warehouse


def build_definitions(
    name: str,
    *,
    deps: Iterable[Any] = (),
    schedule: str | None = None,
    watch: bool = False,
    **settings: Any,
) -> dg.Definitions:
    """To merge into your own. Asset keys begin with `name`, and so does every other name.

    `deps` are your assets that make the source. A cron `schedule`, or `watch`, starts switched on.
    The other keywords are the settings of `truecast run`, such as `file`, `query` and `sink`.
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(
            f"The name {name!r} must be a letter, and then letters, digits or underscores."
        )
    given = {"warehouse": Path("warehouses", name), **settings}
    chosen = Settings.of(anchored({key: _from_environment(x) for key, x in given.items()}))
    declared = chosen.model_dump(mode="json", exclude_defaults=True)
    data = DataSet(name, Warehouse(chosen.warehouse), declared)
    deps = [deps] if isinstance(deps, str | dg.AssetKey | dg.AssetSpec) else deps
    return assemble(data, deps, schedule and home.valid_cron(schedule), watch)


def assemble(
    data: DataSet, deps: Iterable[Any] = (), schedule: str | None = None, watch: bool = False
) -> dg.Definitions:
    """It names no IO manager and no executor, which are a code location's own to choose."""
    models = marts(data)
    every = [*assets.reading(data, deps), *assets.forecasting(data), models]
    every += publishing(data, models.keys)
    return dg.Definitions(
        assets=every,
        jobs=[jobs.forecast_job(data, every), jobs.replay_job(data)],
        schedules=[automation.schedule(data, schedule)],
        sensors=automation.sensors(data, watch),
        resources={data.resource: run_resource(data, launchpad_settings(data))},
    )


def _from_environment(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_from_environment, value)]
    if isinstance(value, dg.EnvVar):
        if (text := value.get_value()) is None:
            raise InputError(f"The environment variable {value.env_var_name} is not set.")
        return text
    return value
