"""Changes to files that a crash leaves either done or not begun."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from truecast.backtest.store import atomically


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write, which becomes `path` once it is whole and safe from a power cut."""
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
