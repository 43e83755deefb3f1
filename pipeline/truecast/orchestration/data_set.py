"""One warehouse as Dagster sees it: the names of its definitions, and what its runs start from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import dagster as dg

from truecast.runner.request import last_settings
from truecast.runner.run import Run
from truecast.warehouse.folder import Warehouse

FORECAST, REPLAY = "forecast", "replay"  # the jobs


@dataclass(frozen=True)
class DataSet:
    name: str  # blank where it is alone in its UI
    warehouse: Warehouse
    declared: Mapping[str, Any] = field(default_factory=dict)  # in a team's code

    def named(self, name: str) -> str:
        return f"{self.name}_{name}" if self.name else name

    def key(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([self.name, name] if self.name else name)

    @property
    def resource(self) -> str:
        return self.named("run")

    def run(self, context: dg.OpExecutionContext | dg.AssetExecutionContext) -> Run:
        return getattr(context.resources, self.resource)

    def step(self, name: str) -> dict[str, Any]:
        """The arguments of an op, or of several assets, that work through the run."""
        return {"name": self.named(name), "required_resource_keys": {self.resource}}

    def asset(self, name: str, group: str) -> dict[str, Any]:
        place = {"key": self.key(name), "group_name": self.named(group)}
        return place | {"required_resource_keys": {self.resource}}

    def config(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {"resources": {self.resource: {"config": dict(settings)}}}

    def standing_settings(self) -> dict[str, Any]:
        """For the schedule and the sensor: those in code, or else the last run's, if any."""
        return dict(self.declared) or last_settings(self.warehouse)
