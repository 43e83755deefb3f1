"""Dates such as 01/02/03, whose order of day, month and year is decided over the whole column."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date

import numpy as np

from truecast.core.errors import InputError
from truecast.core.settings.reading import DateOrder
from truecast.core.wording import quoted

THREE_NUMBERS = re.compile(r"(?:[a-z]{2,9}[.,]* )?(\d\d?)[-/._ ]+(\d\d?)[-/._ ]+(\d{2,4})\.?")


def read_in_order(found: list[re.Match[str]], order: DateOrder | None) -> np.ndarray:
    """The distinct dates of a column, from the top, in the one order that makes sense of them."""
    orders: list[str] = [order] if order else ["dmy", "mdy", "ymd"]
    readings = {o: np.array([_arranged(m.groups(), o) for m in found], "M8[D]") for o in orders}
    readings = _best(readings, lambda days: (~np.isnat(days)).sum())
    if "dmy" in readings and all("." in match[0] for match in found):
        readings.pop("mdy", None)  # nobody puts the month first with dots
    readings = _best(readings, _is_sorted)
    most_even = max(map(_evenness, readings.values()))
    readings = _best(readings, lambda days: most_even < 0.3 or _evenness(days) > most_even / 10)
    if "dmy" in readings and "mdy" in readings:
        for at in np.flatnonzero(readings["dmy"].view(int) != readings["mdy"].view(int)):
            raise InputError(
                f"The date {quoted(found[at][0])} could have the day or the month first, and no "
                "other date shows which. Say --date-order dmy or --date-order mdy."
            )
    return next(iter(readings.values()))  # a two-digit year rarely leads


def full_year(digits: str) -> int:
    if len(digits) > 2:
        return int(digits)
    return int(digits) + (2000 if 2000 + int(digits) <= date.today().year + 10 else 1900)


def _arranged(numbers: tuple[str, ...], order: str) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    with suppress(ValueError):
        return date(full_year(year), int(month), int(day)) if len(year) > 1 else None
    return None


def _best(
    readings: dict[str, np.ndarray], score: Callable[[np.ndarray], float]
) -> dict[str, np.ndarray]:
    scores = {order: score(days) for order, days in readings.items()}
    return {o: days for o, days in readings.items() if scores[o] == max(scores.values())}


def _is_sorted(days: np.ndarray) -> bool:
    """Of enough dates for that to be no accident."""
    steps = np.diff(days[~np.isnat(days)]).astype(int)
    return len(steps) > 6 and bool((steps >= 0).all() or (steps <= 0).all())


def _evenness(days: np.ndarray) -> float:
    steps = np.diff(np.unique(days[~np.isnat(days)])).astype(int)
    return steps.min() / steps.max() if len(steps) else 1.0
