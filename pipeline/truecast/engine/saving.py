"""A fitted model as one file: a line that names the version, and then a pickle."""

import pickle
from importlib import metadata
from pathlib import Path
from typing import Any

from truecast.core.errors import InputError
from truecast.core.files import replacing
from truecast.engine.fingerprint import source_digest

_SIGNATURE = b"truecast model, version "
_LONGEST_HEADER = 200


def save(model: object, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(_SIGNATURE + f"{_version()}\n".encode())
        pickle.dump(model, file)


def load(path: Path) -> Any:
    with path.open("rb") as file:
        header = file.readline(_LONGEST_HEADER)
        if not header.startswith(_SIGNATURE):
            raise InputError(f"{path} is not a model that Forecaster.save wrote.")
        saved = header.removeprefix(_SIGNATURE).decode(errors="replace").strip()
        if saved != _version():
            raise InputError(
                f"{path} was saved by truecast version {saved}, and this is version {_version()}. "
                "Fit the model again, or load it with the version that saved it."
            )
        try:
            return pickle.load(file)
        except Exception as error:
            raise InputError(
                f"{path} cannot be loaded ({error!r}). It is damaged, or needs a model or a "
                "version of a library that is not installed. Fit the model again."
            ) from error


def _version() -> str:
    """With a digest of the code, which can change under one release number."""
    return f"{metadata.version('truecast')}+{source_digest()[:8]}"
