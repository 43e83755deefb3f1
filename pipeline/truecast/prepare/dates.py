"""What the calendar says of each period: its place in the day, week, month and year, and the
holidays around it."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from dateutil.easter import easter  # type: ignore[import-untyped, unused-ignore]

from truecast.core.calendar import DAYS_A_YEAR, MINUTES_A_DAY, Calendar
from truecast.core.panel import Panel

NEAR_HOLIDAY = 3  # days of run-up, and of aftermath
WINDOWS = ((-14, 0), (0, 7))  # days from a moving holiday: its run-up, and its own week
MOST_MOVING = 4
_FAR = 10**7  # days: stands for a holiday before the first and after the last


@dataclass(frozen=True)
class Dates:
    """Arrays have an entry for each period from `first` on. Times are those of the local clock."""

    calendar: Calendar
    first: int
    count: int
    holidays: dict[str, list[int]]

    @classmethod
    def of(cls, panel: Panel, horizon: int) -> Self:
        first = int(panel.starts.min())
        count = int(panel.ends.max()) + horizon + 1 - first
        return cls(panel.calendar, first, count, panel.holidays)

    @cached_property
    def _minutes(self) -> np.ndarray:
        """Of each period's beginning, and of the end of the last."""
        moments = self.calendar.beginnings(np.arange(self.first, self.first + self.count + 1))
        return moments.tz_localize(None).values.astype("M8[m]").astype(np.int64)

    @cached_property
    def minute(self) -> np.ndarray:
        return self._minutes[:-1] % MINUTES_A_DAY

    @cached_property
    def day(self) -> np.ndarray:
        """Since 1970. A period of several days is dated by its middle."""
        days = self._minutes // MINUTES_A_DAY
        return days[:-1] if self.calendar.has_weekdays else (days[:-1] + days[1:]) // 2

    @cached_property
    def weekday(self) -> np.ndarray:
        """From 0 on Monday."""
        return (self.day + 3) % 7

    @cached_property
    def month(self) -> np.ndarray:
        """Since 1970."""
        return self.day.astype("M8[D]").astype("M8[M]").astype(np.int64)

    @cached_property
    def day_of_month(self) -> np.ndarray:
        """From 0."""
        return self.day - _first_day(self.month)

    @cached_property
    def day_of_year(self) -> np.ndarray:
        """As in a leap year, so that a date has the same number in every year."""
        return _first_day(24 + self.month % 12) - _first_day(np.array(24)) + self.day_of_month

    @cached_property
    def _listing(self) -> tuple[np.ndarray, np.ndarray]:
        """The days of all holidays in order, and the number of each one's name."""
        pairs = [(day, code) for code, days in enumerate(self.holidays.values()) for day in days]
        days, codes = np.array([(-_FAR, -1), *pairs, (_FAR, -1)]).T
        days, firsts = np.unique(days, return_index=True)
        return days, codes[firsts]

    @cached_property
    def _latest(self) -> np.ndarray:
        return np.searchsorted(self._listing[0], self.day, side="right") - 1

    @cached_property
    def days_since_holiday(self) -> np.ndarray:
        return self.day - self._listing[0][self._latest]

    @cached_property
    def days_until_holiday(self) -> np.ndarray:
        """The next one after this day."""
        return self._listing[0][self._latest + 1] - self.day

    @cached_property
    def nearest_holiday(self) -> tuple[np.ndarray, np.ndarray]:
        """The number of its name, and the days from it, which are negative in its run-up."""
        nearest = self._latest + (self.days_until_holiday <= self.days_since_holiday)
        return self._listing[1][nearest], self.day - self._listing[0][nearest]

    @cached_property
    def is_holiday(self) -> np.ndarray:
        return (self.days_since_holiday == 0) & self.calendar.has_weekdays

    @cached_property
    def is_day_off(self) -> np.ndarray:
        return self.is_holiday | (self.weekday >= 5) & self.calendar.has_weekdays

    @cached_property
    def is_bridge(self) -> np.ndarray:
        """A working day between two days off."""
        off_before = (self.days_since_holiday == 1) | (self.weekday == 0)
        off_after = (self.days_until_holiday == 1) | (self.weekday == 4)
        return off_before & off_after & ~self.is_day_off & self.calendar.has_weekdays

    @cached_property
    def moving_holidays(self) -> list[np.ndarray]:
        """The days of each holiday whose date moves by over a week, and so leaves the season.

        Those that keep together, as Good Friday and Easter Monday do, count once. Easter is always
        among them, as so much goes by it. The list is padded with holidays that never come, so that
        a model's columns do not depend on the years listed.
        """
        found = [_easters()]
        for days in sorted(map(np.array, self.holidays.values()), key=len, reverse=True):
            days = days[np.diff(days, prepend=-_FAR) > 30]  # the first of several in a row
            moves = np.abs(np.diff(days) - DAYS_A_YEAR)
            if len(moves) and 7 < np.median(moves) < 45:
                found += [days] * all(np.abs(_days_from(each, days)).mean() > 7 for each in found)
        return [*found, *[np.array([_FAR])] * MOST_MOVING][: MOST_MOVING if self.holidays else 1]

    @cached_property
    def days_from_moving_holidays(self) -> list[np.ndarray]:
        return [_days_from(days, self.day) for days in self.moving_holidays]

    def number_of(self, period: str) -> np.ndarray:
        """Of the day, week, month, quarter or year that each period lies in, since 1970."""
        months = {"month": 1, "quarter": 3, "year": 12}
        if period in months:
            return self.month // months[period]
        return self.day if period == "day" else (self.day - self.weekday) // 7

    def surplus_of(self, weekdays: str) -> np.ndarray:
        """How many more of these, such as "Fri Sat", each period has than its length implies."""
        edges = self._minutes // MINUTES_A_DAY
        counts = np.busday_count(edges[:-1].astype("M8[D]"), edges[1:].astype("M8[D]"), weekdays)
        return counts - np.diff(edges) * len(weekdays.split()) / 7

    def holiday_shares(self) -> list[np.ndarray]:
        """As in X-13: each period's share of the days in each window of each moving holiday."""
        edges = (self._minutes // MINUTES_A_DAY)[:, None]
        return [
            np.diff((edges - days - first).clip(0, stop - first).sum(axis=1)) / (stop - first)
            for days in self.moving_holidays
            for first, stop in WINDOWS
        ]

    def like_day(self, years: int) -> np.ndarray:
        """The day that stood as this one does, so many years earlier.

        That is the same distance from a holiday near one, and otherwise the same date.
        """
        same_date = _first_day(self.month - 12 * years) + self.day_of_month
        like, (codes, offsets) = same_date.copy(), self.nearest_holiday
        moving = zip(self.moving_holidays, self.days_from_moving_holidays, strict=True)
        choices = [
            (days, away, (away >= WINDOWS[0][0]) & (away < WINDOWS[-1][1])) for days, away in moving
        ]
        for code, days in enumerate(map(np.array, self.holidays.values())):
            choices.append((days, offsets, (codes == code) & (np.abs(offsets) <= NEAR_HOLIDAY)))
        for days, away, is_near in choices:
            misses = _days_from(days, (same_date - away)[at := np.flatnonzero(is_near)])
            like[at] = np.where(np.abs(misses) < DAYS_A_YEAR / 6, same_date[at] - misses, like[at])
        return like

    def place_of(self, days: np.ndarray) -> np.ndarray:
        """For each period, the place of the one on that other day, at the same time. Or -1."""
        minutes = days * MINUTES_A_DAY + self.minute
        return np.searchsorted(np.maximum.accumulate(self._minutes), minutes, side="right") - 1


def _days_from(holidays: np.ndarray, days: np.ndarray) -> np.ndarray:
    """From the nearest of them, which are in order."""
    return days - holidays[np.searchsorted((holidays[1:] + holidays[:-1]) / 2, days)]


def _first_day(months: np.ndarray) -> np.ndarray:
    return months.astype("M8[M]").astype("M8[D]").astype(np.int64)


@cache
def _easters() -> np.ndarray:
    return np.array([easter(year) for year in range(1900, 2200)], "M8[D]").astype(np.int64)
