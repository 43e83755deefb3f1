"""The resource that every step works through: the settings, typed, and the run that they open."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

import dagster as dg

from truecast.core.errors import InputError
from truecast.core.places import is_mistyped
from truecast.core.settings import Settings, help_text, value_type, with_setting_names
from truecast.core.settings.base import PLACES, map_places
from truecast.core.urls import Url, is_url
from truecast.orchestration import home
from truecast.orchestration.data_set import DataSet
from truecast.runner.request import request_from
from truecast.runner.run import Run, open_run

_NO_FILE = (
    " Leave it blank to repeat the last run, with any changes given here, or to run the demo."
)
_SECRET = (
    "Dagster stores what the launchpad holds, so leave the password out of the URL in `{}`. Or "
    "export the URL before Dagster starts, and write {{env: DATABASE_URL}} here."
)
# Text or `{env: NAME}`, before that is looked up.
_AS_WRITTEN = dg.ScalarUnion(scalar_type=str, non_scalar_schema=dg.Selector({"env": str}))


def run_resource(data: DataSet, shown: dict[str, Any]) -> dg.ResourceDefinition:
    """The launchpad opens with the settings `shown`."""
    shown = {"file": ""} | shown

    @dg.resource(
        config_schema=_schema(shown, dg.StringSource), description="The settings of the run."
    )
    def resource(context: dg.InitResourceContext) -> Iterator[Run | None]:
        run, instance, log = context.run, context.instance, context.log
        assert run and instance and log
        if Dagster(instance).has_ended(run.run_id):  # only to read a finished run's outputs
            yield None
            return
        os.chdir(os.environ.get(home.WORKING_FOLDER, os.curdir))
        config: Any = run.run_config
        written = config.get("resources", {}).get(data.resource, {}).get("config", {})
        given = {name: context.resource_config[name] for name in written}  # even as null
        declared = {**data.declared, **{k: x for k, x in given.items() if x != ""}}
        request = request_from(declared, data.warehouse, run.parent_run_id)
        with open_run(request, run.run_id, log, Dagster(instance)) as opened:
            if data.declared or home.WORKING_FOLDER in os.environ:  # no command line started it
                opened.reworded = with_setting_names
            yield opened

    # This is applied as a run is planned, which is before Dagster stores anything of it.
    return resource.configured(_free_of_secrets, _schema(shown, _AS_WRITTEN))


def _free_of_secrets(config: dict[str, Any]) -> dict[str, Any]:
    for name in PLACES:
        if map_places(_public, config.get(name)) != config.get(name):
            raise dg.DagsterInvariantViolationError(_SECRET.format(name))
    return config


def _public(text: str) -> str:
    return "" if is_mistyped(text) or (is_url(text) and Url.of(text).secrets) else text


def _schema(shown: dict[str, Any], text: Any) -> dict[str, dg.Field]:
    """Settings have no other defaults here, so that one left out can come from the last run."""
    return {
        name: dg.Field(
            dg.Noneable(_config_type(name, value_type(name), text)),
            is_required=False,
            description=help_text(name) + _NO_FILE * (name == "file"),
            **({"default_value": shown[name]} if name in shown else {}),
        )
        for name in Settings.model_fields
    }


def _config_type(name: str, kind: Any, text: Any) -> Any:
    container, members = get_origin(kind), get_args(kind)
    if container is Literal:
        return dg.Enum(name, [*map(dg.EnumValue, members)])
    if container is list:
        return [_config_type(name, members[0], text)]
    if container is dict:
        return dg.Permissive()
    return {str: text, int: dg.IntSource, bool: dg.BoolSource}.get(kind, kind)


def launchpad_settings(data: DataSet) -> dict[str, Any]:
    """Those that are not the defaults. The last run's count only where this serves the UI."""
    try:
        is_shown = data.declared or home.WORKING_FOLDER in os.environ
        settings = is_shown and data.standing_settings()
        return (
            Settings.of(settings).model_dump(mode="json", exclude_defaults=True) if settings else {}
        )
    except InputError:  # a run will say why
        return {}


@dataclass(frozen=True)
class Dagster:
    """What the runner asks of its orchestrator."""

    instance: dg.DagsterInstance

    def process_of(self, run_id: str) -> int:
        found = self.instance.get_records_for_run(run_id, of_type=dg.DagsterEventType.RUN_START)
        starts = (record.event_log_entry.dagster_event for record in found.records)
        return next((start.pid for start in starts if start and start.pid), os.getpid())

    def has_ended(self, run_id: str) -> bool:
        run = self.instance.get_run_by_id(run_id)
        return run is not None and run.is_finished

    def report_killed(self, run_id: str, message: str) -> None:
        if (run := self.instance.get_run_by_id(run_id)) and not run.is_finished:
            self.instance.report_run_failed(run, message)
