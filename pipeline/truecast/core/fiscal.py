"""Fiscal years of 52 or 53 whole weeks, in periods such as a retailer's 4, 4 and 5 weeks."""

from itertools import product
from typing import NamedTuple

import numpy as np

_QUARTERS = [(4, 4, 5), (4, 5, 4), (5, 4, 4)]
_PATTERNS = [*(quarter * 4 for quarter in _QUARTERS), (4,) * 13, (13,) * 4, (52,)]
# A year is always 52 weeks, or else keeps near one date, with a 53rd week when it must.
_PLAIN, _ANCHORED = 52.0, 365.25 / 7


class FiscalYear(NamedTuple):
    """Year `y` starts `start + y * length` weeks, rounded down, after day `weekday` of 1970."""

    weeks: tuple[int, ...]  # in each period; a 53rd goes to the last
    weekday: int
    start: float
    length: float

    def days(self, periods: np.ndarray) -> np.ndarray:
        """The date of each period, in days from the start of 1970."""
        years, places = np.divmod(periods, len(self.weeks))
        first = np.floor(self.start + years * self.length).astype(np.int64)
        return 7 * (first + np.cumsum((0, *self.weeks))[places]) + self.weekday

    def periods(self, days: np.ndarray) -> np.ndarray:
        """The last period that is dated on or before each day."""
        years = ((days - self.weekday) / 7 - self.start) / self.length
        near = np.round(years * len(self.weeks)).astype(np.int64)
        return near - (self.days(near) > days)

    def __str__(self) -> str:
        return "-".join(map(str, self.weeks[: 3 if len(self.weeks) == 12 else 1])) + " weeks"


def fiscal_year_of(days: np.ndarray) -> FiscalYear | None:
    """The first that has a period on each of these sorted, distinct days, with few between."""
    if len(days) < 4 or np.ptp(days % 7) or (np.diff(days) < 28).any():
        return None
    week, weekday = divmod(int(days[0]), 7)
    for length, weeks in product((_PLAIN, _ANCHORED), _PATTERNS):
        # The first date may be any period's, and its year may start anywhere in its week.
        slacks = [0] if length == _PLAIN else (np.arange(28) + 0.5) / 28
        firsts = week - np.cumsum((0, *weeks[:-1]))
        for start in np.sort(np.add.outer(firsts, slacks) % length, None).round(6).tolist():
            year = FiscalYear(weeks, weekday, start, length)
            periods = year.periods(days)
            if (year.days(periods) == days).all() and np.median(np.diff(periods)) == 1:
                return year
    return None
