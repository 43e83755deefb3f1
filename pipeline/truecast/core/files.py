"""Changes to files that a crash leaves either done or not begun."""

import os
import pickle
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

QUICK_PARQUET = {"compression": "none", "write_statistics": False}  # for files read once, whole


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """The same, and safe from a power cut."""
    with atomically(path) as draft:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())


def point(link: Path, target: Path) -> None:
    """Swap a symlink. It is relative, so the folder around both can be moved."""
    with atomically(link) as draft:
        draft.symlink_to(target.relative_to(link.parent))


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def save_pickle(path: Path, value: object) -> None:
    with atomically(path) as draft:
        draft.write_bytes(pickle.dumps(value))


def load_pickle(path: Path) -> Any:
    """None if it is missing, damaged or of an older release: it can all be made again."""
    try:
        return pickle.loads(path.read_bytes())
    except Exception:
        return None
