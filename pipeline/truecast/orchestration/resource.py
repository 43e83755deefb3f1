"""The resource that every step works through: the settings, typed, and the run that they open."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, get_args, get_origin

import dagster as dg
from pydantic import Field, create_model

from truecast.core.errors import InputError
from truecast.core.settings import Settings, help_text, value_type, with_setting_names
from truecast.orchestration import home
from truecast.runner.request import last_settings, request_from
from truecast.runner.run import Run, open_run

_NO_FILE = "Leave it blank to repeat the last run, with any changes given here, or to run the demo."


def run_config(given: Mapping[str, Any]) -> dict[str, Any]:
    return {"resources": {"run": {"config": dict(given)}}}


def _config_type(name: str, kind: Any) -> Any:
    container, members = get_origin(kind), get_args(kind)
    if container is Literal:
        return StrEnum(name, {choice: choice for choice in members})
    if container is list:
        return list[_config_type(name, members[0])]  # type: ignore[misc]
    return dict[str, Any] if container is dict else kind


# They have no defaults here, so that one left out can come from the last run.
_FIELDS: dict[str, Any] = {
    name: (_config_type(name, value_type(name)) | None, Field(None, description=help_text(name)))
    for name in Settings.model_fields
} | {"file": (str, Field("", description=f"{help_text('file')} {_NO_FILE}"))}
_Settings: Any = create_model("_Settings", __base__=dg.ConfigurableResource, **_FIELDS)


class RunResource(_Settings):
    """The settings of the run."""

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Run | None]:
        run, instance, log = context.run, context.instance, context.log
        assert run and instance and log
        if Dagster(instance).has_ended(run.run_id):  # only to read a finished run's outputs
            yield None
            return
        os.chdir(os.environ.get(home.WORKING_FOLDER, os.curdir))
        config: Any = run.run_config
        written = config.get("resources", {}).get("run", {}).get("config", {})  # even as null
        values = self.model_dump(mode="json")
        given = {name: values[name] for name in written}  # the rest only fill the launchpad
        request = request_from(given, home.served_warehouse(), run.parent_run_id)
        with open_run(request, run.run_id, log, Dagster(instance)) as opened:
            if home.WORKING_FOLDER in os.environ:  # the UI launched it
                opened.reworded = with_setting_names
            yield opened


def launchpad_settings() -> dict[str, Any]:
    """Those of the last run that are not the defaults, where this process serves the UI."""
    try:
        last = home.WORKING_FOLDER in os.environ and last_settings(home.served_warehouse())
        return Settings.of(last).model_dump(mode="json", exclude_defaults=True) if last else {}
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
