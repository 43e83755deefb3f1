"""What a user types for a source or a sink: a path, or a URL."""

import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from truecast.core.errors import InputError
from truecast.core.urls import FILE_DATABASES, Url, is_url

_MISTYPED = re.compile(
    r"(?i)^(postgres(ql)?|mysql|mariadb|sqlite|duckdb|s3|gs|az)(\+\w+)?(:|//)"
    r"|[^/]:.+@|\b(password|pwd)="
)


def is_mistyped(text: str) -> bool:
    """Taken for a path, it would put its password in every message and in a folder's name."""
    return not is_url(text) and bool(_MISTYPED.search(text)) and not os.path.lexists(text)


def taken_in(text: str) -> str:
    """A path or a URL as settings hold it. A database's file counts as its URL."""
    if is_mistyped(text):
        raise InputError("Write a URL as postgresql://USER@HOST/DATABASE or s3://BUCKET/PATH.")
    if not is_url(text):
        kind = _kind_of_file(Path(text).expanduser())
        return f"{kind}:///{text}" if kind else text
    if (url := Url.of(text)).kind == "file":
        return taken_in(unquote(url.place))
    url.remember_secrets()
    return str(url.public)


def absolute(text: str, folder: Path) -> str:
    if not is_url(text):
        path = str(folder.absolute() / Path(text).expanduser())
        return text if is_mistyped(text) and not os.path.lexists(path) else path
    if (url := Url.of(text)).kind not in FILE_DATABASES:
        return text
    return str(replace(url, place=f"/{absolute(url.file, folder)}"))


def _kind_of_file(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if suffix == ".db" and path.is_file():
        with path.open("rb") as file:
            suffix = ".duckdb" if b"DUCK" in file.read(12) else suffix
    kinds = {".duckdb": "duckdb", ".ddb": "duckdb", ".sqlite": "sqlite", ".sqlite3": "sqlite"}
    return None if path.is_dir() else (kinds | {".db": "sqlite"}).get(suffix)
