"""The files of a source, each opened by its format."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
from python_calamine import CalamineError

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.ingest.sources.delimited import open_delimited
from truecast.ingest.sources.listing import JSON, source_files, suffix_of
from truecast.ingest.sources.part import Part
from truecast.ingest.sources.tsf import open_tsf
from truecast.ingest.sources.typed import open_json, open_parquet
from truecast.ingest.sources.workbook import open_workbook

FILE = "file"  # the column that holds each file's name, where there are several
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_parts(source: str, settings: ReadSettings) -> list[Part]:
    files = source_files(source)
    if files == [Path(source).expanduser()]:
        return [_open(files[0], settings)]
    return [open_among_others(file, name, settings) for file, name in named(files).items()]


def named(files: list[Path]) -> dict[Path, str]:
    """What the column FILE holds for each."""
    stems = [file.name.removesuffix(".gz").rpartition(".")[0] or file.name for file in files]
    names = stems if len(set(stems)) == len(files) else [str(file) for file in files]
    return dict(zip(files, names, strict=True))


def open_among_others(file: Path, name: str, settings: ReadSettings) -> Part:
    return replace(_open(file, settings), constants={**_partitions(file), FILE: name})


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn what a reading library says about a damaged file into a plain message."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, LookupError, csv.Error, pa.ArrowException, CalamineError) as error:
        cause = str(error).partition("\n")[0][:200]
        is_encoding = isinstance(error, UnicodeError) or "UTF8" in cause or "encoding" in cause
        remedy = " Name its encoding with --encoding, such as cp1252." if is_encoding else ""
        raise InputError(f"{name} cannot be read: {cause.rstrip('.')}.{remedy}") from error


def _open(path: Path, settings: ReadSettings) -> Part:
    with blaming(path.name):
        with path.open("rb") as file:
            signature = file.read(4)
        if path.suffix.lower() == ".zip":
            raise InputError(f"{path.name} is an archive. Unpack it, and give the file inside.")
        if signature == b"PAR1":
            return open_parquet(path)
        if signature in _WORKBOOK_SIGNATURES:
            return open_workbook(path, settings.sheet)
        if path.suffix.lower() == ".tsf":  # the archive's own files are in this encoding
            return open_tsf(path, settings.encoding or "cp1252")
        if signature and suffix_of(path) in JSON:
            return open_json(path)
        return open_delimited(path, settings.encoding)


def _partitions(path: Path) -> dict[str, str]:
    """The columns that folders such as store=12 stand for."""
    pairs = (folder.partition("=") for folder in path.parent.parts)
    return {name: unquote(cell) for name, equals, cell in pairs if equals}
