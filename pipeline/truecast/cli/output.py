"""Where a command writes its file."""

import sys
import webbrowser
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from truecast import ingest
from truecast.core.errors import InputError
from truecast.core.files import replacing
from truecast.core.settings import INPUT_FILES
from truecast.core.urls import FILE_DATABASES, Url, is_url
from truecast.warehouse.results import Results, column

PAGES = (".html", ".htm")


def suffix_of(out: Path, allowed: Collection[str]) -> str:
    if out.suffix.lower() not in allowed:
        raise InputError(f"--out {out} must end in one of {', '.join(allowed)}.")
    return out.suffix.lower()


def require_not_an_input(out: Path, results: Results) -> None:
    named = ", ".join(f"settings ->> '{name}'" for name in INPUT_FILES)
    inputs = results.rows(f"select distinct unnest([source, {named}]) as source from runs")
    for source in filter(None, column(inputs, "source")):
        require_apart(out, source, "a run's input")


def require_apart(out: Path | None, source: str, what: str) -> None:
    if out and out.exists() and any(map(out.samefile, _files_behind(source))):
        raise InputError(f"--out {out} would overwrite {what}. Give another path.")


def _files_behind(source: str) -> list[Path]:
    """None for one that is gone, or that is on another machine."""
    is_database_file = is_url(source) and Url.of(source).kind in FILE_DATABASES
    with suppress(InputError):
        return ingest.source_files(Url.of(source).file if is_database_file else source)
    return []


@contextmanager
def writing(out: Path) -> Iterator[Path]:
    try:
        with replacing(out) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror or error}.") from None


def deliver_page(text: str, out: Path | None, default: Path) -> None:
    """A page that was given no place of its own is to be looked at."""
    with writing(out or default) as draft:
        draft.write_text(text, encoding="utf-8")
    print(f"Wrote {out or default}")
    if out is None and sys.stdout.isatty():
        webbrowser.open(default.as_uri())
