"""Counts and lists as they read in a message."""

from collections.abc import Sequence

import numpy as np


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1 and not noun.endswith("s"))


def quoted(text: object) -> str:
    """The start of a user's text, with control characters spelled out."""
    return repr(str(text)[:80])


def listed(names: Sequence[str] | np.ndarray, most: int = 8) -> str:
    shown = ", ".join(quoted(name) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
