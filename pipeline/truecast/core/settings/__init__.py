"""One typed model behind the flags, `truecast.toml` and the Dagster launchpad."""

import re
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from truecast.core.settings.forecasting import ForecastSettings
from truecast.core.settings.quality import QualitySettings
from truecast.core.settings.reading import ReadSettings
from truecast.core.settings.running import RunSettings

__all__ = ["ForecastSettings", "QualitySettings", "ReadSettings", "RunSettings", "Settings"]


# The settings that name data to read.
INPUT_FILES = ("file", "future", "against", "stock", "overrides")


class Settings(QualitySettings, ReadSettings, ForecastSettings, RunSettings):
    """Everything that a run can be told."""


def anchored(given: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """With paths made absolute from `folder`, so that they mean the same anywhere."""
    paths = {name: given.get(name) for name in (*INPUT_FILES, "warehouse")}
    return dict(given) | {
        name: str(folder.absolute() / Path(path).expanduser())
        for name, path in paths.items()
        if path and isinstance(path, str)
    }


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
