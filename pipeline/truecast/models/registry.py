"""Models by name: those of the catalogue, and a user's own."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from truecast.core.errors import InputError
from truecast.core.wording import needs_extra
from truecast.models.base import Model
from truecast.models.catalogue import MODELS, Entry


def entry(name: str) -> Entry:
    """A name with a colon is the import path of a user's own model."""
    if ":" in name:
        return Entry(name, "your own model", cost=10, interval_method="native")
    if name not in MODELS:
        raise InputError(f"There is no model named {name!r}. `truecast models` lists them.")
    return MODELS[name]


def is_fast(name: str) -> bool:
    return entry(name).cost is None


def load(name: str) -> type[Model]:
    listed = entry(name)
    if ":" in name and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # a user's module may lie beside their data
    try:
        model_class = resolve_name(listed.path)
    except (ImportError, AttributeError, ValueError) as error:
        if listed.extra:
            raise InputError(f"{name} {needs_extra(listed.extra)}") from error
        raise InputError(f"The model {name} cannot be imported: {error}") from error
    if not (isinstance(model_class, type) and issubclass(model_class, Model)):
        raise InputError(f"{name} must be a subclass of truecast.models.base.Model.")
    return model_class


def create(name: str, options: dict[str, Any]) -> Model:
    model_class = load(name)
    try:
        return model_class(**entry(name).options | options)
    except (TypeError, ValueError) as error:
        raise InputError(f"The options of {name} are wrong: {error}") from error
