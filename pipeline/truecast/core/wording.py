"""Numbers, counts and lists as they read in a message or on a page."""

import re
from collections.abc import Sequence

import numpy as np

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1 and not noun.endswith("s"))


def quoted(text: object) -> str:
    """The start of a user's text, with control characters spelled out."""
    return repr(str(text)[:80])


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def printable(text: str) -> str:
    """Without what could start a line of its own, or steer a terminal."""
    return _CONTROLS.sub(" ", text)


def listed(names: Sequence[str] | np.ndarray, most: int = 8) -> str:
    shown = ", ".join(quoted(name) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def number(value: float | None, form: str = ",") -> str:
    return "–" if value is None else format(value, form).replace("-", "−")


def percent(value: float | None, sign: str = "") -> str:
    return number(value, f"{sign}z,.0%")


def amount(value: float | None) -> str:
    """A value in the data's units: whole from 1,000 up, and to four digits below that."""
    return number(value, ",.0f" if value and abs(value) >= 1000 else "z,.4g")


def needs_extra(extra: str) -> str:
    return f'needs the {extra} extra. In the checkout, run: pip install ".[{extra}]"'
