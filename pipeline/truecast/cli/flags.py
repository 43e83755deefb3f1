"""Flags made from the settings model, and settings made from flags and `truecast.toml`."""

import json
import tomllib
from argparse import (
    SUPPRESS,
    Action,
    ArgumentError,
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
)
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings, Settings, anchored, help_text, value_type
from truecast.core.settings.base import Section
from truecast.core.settings.running import DEFAULT_WAREHOUSE

_PLACEHOLDERS = {int: "N", float: "X"}


def add_settings(parser: ArgumentParser, *sections: type[Section]) -> None:
    parser.add_argument("file", metavar="SOURCE", nargs="?", help=help_text("file"))
    parser.add_argument(
        "--config", type=Path, metavar="TOML", help="A file of settings. Flags override it."
    )
    for section in sections:
        group = parser.add_argument_group(f"{section.__doc__}".rstrip("."))
        for name in section.model_fields:
            if name != "file":
                flag, text = "--" + name.replace("_", "-"), help_text(name).replace("%", "%%")
                group.add_argument(flag, default=SUPPRESS, help=text, **_parsing(name))


def add_warehouse(parser: ArgumentParser, default: str = DEFAULT_WAREHOUSE) -> ArgumentParser:
    text = f"The folder that holds truecast.duckdb. Default: {default}."
    parser.add_argument("--warehouse", dest="folder", metavar="DIR", default=default, help=text)
    return parser


def settings_from(arguments: Namespace) -> Settings:
    stored = _read_config(arguments.config) if arguments.config else {}
    flagged = {
        name: value
        for name, value in vars(arguments).items()
        if name in Settings.model_fields and value is not None
    }
    return Settings.of(stored | flagged)


def _parsing(name: str) -> dict[str, Any]:
    """How argparse takes a setting. Checking the value is left to the model."""
    kind = value_type(name)
    container, members = get_origin(kind), get_args(kind)
    if kind is bool:
        return {"action": BooleanOptionalAction}
    if container is Literal:
        return {"metavar": "|".join(map(str, members))}
    if kind == dict[str, str]:
        return {"action": _Pairs, "type": _comma_separated, "metavar": "NAME=VALUE"}
    if container is dict or (container is list and get_origin(members[0]) is dict):
        return {"type": _json, "metavar": "JSON"}
    if container is list and name in (*ReadSettings.model_fields, "sink"):
        return {"action": "append"}  # the name of a column may hold a comma, and so may a URL
    if container is list:
        return {"action": "extend", "type": _comma_separated, "metavar": "A,B"}
    return {"metavar": _PLACEHOLDERS.get(kind)}


class _Pairs(Action):
    def __call__(self, _: Any, found: Namespace, words: Any, __: Any = None) -> None:
        if not all("=" in word for word in words):
            raise ArgumentError(self, "expected NAME=VALUE")
        pairs = dict(word.rsplit("=", 1) for word in words)
        setattr(found, self.dest, getattr(found, self.dest, {}) | pairs)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ArgumentTypeError(f"expected JSON: {error}") from None


def _comma_separated(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _read_config(path: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {path}: {error}") from None
    stored = {key.replace("-", "_"): value for key, value in written.items()}
    return anchored(stored, path.parent)
