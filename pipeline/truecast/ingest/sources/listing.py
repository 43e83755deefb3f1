"""The files behind a path, a folder or a glob."""

import glob
from pathlib import Path, PurePath

from truecast.core.errors import InputError

JSON = {".jsonl", ".ndjson", ".json"}
NO_TABLES = "The folder {} holds no CSV, Parquet, Excel or JSON Lines file."
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_TABLES = {".csv", ".tsv", ".txt", ".tsf", ".parquet", ".pq", *_WORKBOOKS, *JSON}


def source_files(source: str) -> list[Path]:
    """In order of name. A folder gives its tables at any depth."""
    path = Path(source).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [file for file in path.rglob("*") if is_table(file.relative_to(path))]
    else:
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    if files := sorted(file for file in found if file.is_file()):
        return files
    raise InputError(
        NO_TABLES.format(source) if path.is_dir() else f"There is no file at {source}."
    )


def is_table(within_folder: PurePath) -> bool:
    """Hidden files and lock files are not."""
    is_hidden = any(name.startswith((".", "_", "~$")) for name in within_folder.parts)
    is_readme = within_folder.stem.lower() == "readme"
    return suffix_of(within_folder) in _TABLES and not is_hidden and not is_readme


def suffix_of(path: PurePath) -> str:
    name = path.name.lower().removesuffix(".gz").removesuffix(".bz2").removesuffix(".zst")
    return Path(name).suffix
