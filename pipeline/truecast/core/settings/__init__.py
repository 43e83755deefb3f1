"""One typed model behind the flags, `truecast.toml` and the Dagster launchpad."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Self, Union, get_args, get_origin

from pydantic import field_validator, model_validator

from truecast.core.places import absolute
from truecast.core.settings.base import INPUT_FILES, PLACES, map_places
from truecast.core.settings.forecasting import ForecastSettings
from truecast.core.settings.quality import QualitySettings
from truecast.core.settings.reading import ReadSettings
from truecast.core.settings.running import RunSettings
from truecast.core.urls import Url, is_database, is_url

__all__ = [
    "INPUT_FILES",
    "ForecastSettings",
    "QualitySettings",
    "ReadSettings",
    "RunSettings",
    "Settings",
]


class Settings(QualitySettings, ReadSettings, ForecastSettings, RunSettings):
    """Everything that a run can be told."""

    @field_validator("warehouse")
    @classmethod
    def _a_local_folder(cls, folder: str) -> str:
        if is_url(folder):
            raise ValueError("It is a local folder. To send results elsewhere, use --sink")
        return folder

    @model_validator(mode="after")
    def _places_agree(self) -> Self:
        if self.query and (not is_database(self.file) or Url.of(self.file).option("table")):
            raise ValueError("--query needs the URL of a database as the source, with no ?table=")
        if self.sink_tables and not self.sink:
            raise ValueError("--sink-tables needs a --sink")
        for sink in self.sink:
            _check_sink(sink, self.file)
        return self


def _check_sink(sink: str, source: str) -> None:
    if is_database(sink):
        if Url.of(sink).option("table"):
            raise ValueError("A sink's tables keep their names. Choose them with --sink-tables")
    elif sink.lower().endswith((".parquet", ".csv", ".xlsx")):
        raise ValueError(f"A sink is a folder, and {sink} is a file's name. Try `truecast export`")
    elif re.match(rf"{re.escape(source.rstrip('/'))}(/(?![._])|$)", sink):
        raise ValueError(f"The next run would read what is written to {sink}. Choose another sink")


def anchored(given: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """With paths made absolute from `folder`, so that they mean the same anywhere."""
    paths = (name for name in (*PLACES, "warehouse") if name in given)
    anchor = partial(absolute, folder=folder)
    return dict(given) | {name: map_places(anchor, given[name]) for name in paths}


def value_type(name: str) -> Any:
    """The type of a setting, when it is set."""
    annotation = Settings.model_fields[name].annotation
    if get_origin(annotation) in (Union, UnionType):
        return next(kind for kind in get_args(annotation) if kind is not NoneType)
    return annotation


def help_text(name: str) -> str:
    field = Settings.model_fields[name]
    has_default = not field.is_required() and field.default not in (None, [], {})
    return (
        f"{field.description} Default: {field.default}." if has_default else f"{field.description}"
    )


def with_setting_names(message: str) -> str:
    """For where there are no flags: `--lead-time 7` becomes `lead_time: 7`."""

    def setting(flag: re.Match) -> str:
        name, value = flag[1].replace("-", "_"), flag[2]
        if name not in Settings.model_fields:
            return flag[0]
        if value and (value.isdigit() or value in get_args(value_type(name))):
            return f"`{name}: {value}`"
        return f"`{name}`" + (f" {value}" if value else "")

    return re.sub(r"(?<![\w'/-])--([a-z]+(?:-[a-z]+)*)(?: (\w+))?", setting, message)


def reading_of(settings: ForecastSettings) -> ReadSettings:
    """How the data was read, where the engine was given all of a run's settings."""
    return settings if isinstance(settings, ReadSettings) else ReadSettings()
