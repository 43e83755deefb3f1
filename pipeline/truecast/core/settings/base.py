"""What every section of the settings has in common."""

import os
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Self, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from truecast.core.errors import InputError
from truecast.core.places import taken_in
from truecast.core.urls import without_secrets

# The settings that name data to read, and all that take a path or a URL.
INPUT_FILES = ("file", "future", "against", "stock", "overrides")
PLACES = (*INPUT_FILES, "sink")


def map_places(function: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [map_places(function, each) for each in value]
    return function(os.fspath(value)) if value and isinstance(value, str | os.PathLike) else value


class Section(BaseModel):
    """The settings of one stage. The docstring under a field is its help text everywhere."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,  # as in `missing = [-999]`
    )

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Settings from what a user wrote, or a plain message on what to change."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            complaints = " ".join(map(cls._complaint, error.errors()))
        raise InputError(without_secrets(complaints))  # outside, or it would carry what was typed

    @field_validator("*", mode="before")
    @classmethod
    def _as_python_gives_it(cls, value: Any, info: ValidationInfo) -> Any:
        """A path stands for its text, and one value for a list of one. A URL loses its secrets."""
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        value = map_places(taken_in, value) if info.field_name in PLACES else value
        is_list = get_origin(cls.model_fields[str(info.field_name)].annotation) is list
        is_one = isinstance(value, str | Mapping) or not isinstance(value, Iterable | None)
        return [value] if is_list and is_one else value

    @classmethod
    def _complaint(cls, problem: Mapping[str, Any]) -> str:
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if not problem["loc"]:
            return f"{reason}."
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            return f"No {name} was given."
        if problem["type"] == "extra_forbidden":
            guesses = get_close_matches(name, cls.model_fields, n=1)
            return f"There is no setting {name}." + "".join(f" Did you mean {g}?" for g in guesses)
        if name in PLACES and problem["type"] == "value_error":  # it may hold a password
            return f"{name} is neither a path nor a URL. {reason}."
        return f"{name} cannot be {problem['input']!r}: {reason[0].lower()}{reason[1:]}."
