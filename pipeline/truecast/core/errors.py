"""The one failure that is the user's to fix, and any other in words for them."""

import errno
import os
import shutil
from pathlib import Path

_NO_ROOM = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "disk is full")


class InputError(ValueError):
    """Input or settings that must change. The message names the cause and what settles it."""


class RunError(Exception):
    """A run broke. The message is its cause, and the traceback is in the UI."""


class SinkError(RunError):
    """The results are published, and a sink lacks them."""


def cause_of(error: BaseException, warehouse: Path) -> str:
    if isinstance(error, InputError | RunError):
        return str(error)
    while error.__cause__:
        error = error.__cause__
    text = f"{type(error).__name__}: {error}"
    is_full = warehouse.exists() and not shutil.disk_usage(warehouse).free
    if is_full or any(words in text for words in _NO_ROOM):
        return f"The disk that holds {warehouse} is full. Free some space and run again."
    return text
