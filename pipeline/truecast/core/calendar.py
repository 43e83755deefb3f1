"""The regular grid of dates that a panel lives on.

Everything past ingest counts time in whole *periods*. Their numbering depends on the calendar
alone, never on the data, so a cutoff means the same date in every run.
"""

from dataclasses import dataclass, replace
from itertools import count
from math import ceil, gcd
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from truecast.core.fiscal import FiscalYear

Unit = Literal["minute", "day", "business_day", "month", "step"]

MINUTES_A_DAY = 24 * 60
DAYS_A_YEAR = 365.25
MONTH_END = 31
WEEKDAYS = "1111100"
LONGEST_IN_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64("1970-01-01")
# The cycles that people live by, in each unit: day, week and year, or those that apply.
_CYCLES: dict[Unit, tuple[float, ...]] = {
    "minute": (MINUTES_A_DAY, 7 * MINUTES_A_DAY, DAYS_A_YEAR * MINUTES_A_DAY),
    "day": (7, DAYS_A_YEAR),
    "business_day": (7, DAYS_A_YEAR),  # of which only the open days count
    "month": (12,),
    "step": (),
}
_NAMES = {
    ("minute", 1): "every minute",
    ("minute", 60): "hourly",
    ("day", 1): "daily",
    ("day", 7): "weekly",
    ("business_day", 1): "business days",
    ("month", 1): "monthly",
    ("month", 3): "quarterly",
    ("month", 12): "yearly",
    ("step", 1): "numbered steps",
}


@dataclass(frozen=True)
class Calendar:
    """Period `p` falls `p * stride + phase` units after the start of 1970."""

    unit: Unit
    stride: int = 1
    phase: int = 0
    day_of_month: int = 1  # for months; a shorter month takes its last day
    timezone: str | None = None  # for minutes; the periods then count elapsed time, in UTC
    time_of_day: int = 0  # for days and months: the minutes after midnight that dates carry
    weekmask: str = WEEKDAYS  # for business days: which are open, from Monday on
    closing: bool = False  # a period's date falls in its last day or month, not its first
    fiscal: FiscalYear | None = None  # gives the dates; unit and stride are then their rough size

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        """From the fields as JSON keeps them."""
        weeks, *rest = fields.get("fiscal") or [None]
        fields = fields | {"fiscal": weeks and FiscalYear(tuple(weeks), *rest)}
        return cls(**fields)

    def labels(self, periods: np.ndarray) -> pd.Index:
        """What the user calls each period: its date, or its number where there are no dates."""
        if self.unit == "step":
            return pd.Index(np.asarray(periods, np.int64) * self.stride + self.phase)
        return self.dates(periods)

    def name(self, period: int) -> str:
        (label,) = self.labels(np.array([period]))
        form = {"step": "d", "minute": "%Y-%m-%d %H:%M"}.get(self.unit, "%Y-%m-%d")
        return format(label, form)

    def dates(self, periods: np.ndarray) -> pd.DatetimeIndex:
        """Numbered steps pass for days here, for the models that must have dates."""
        units = np.asarray(periods, np.int64) * self.stride + self.phase
        match self.unit:
            case _ if self.fiscal:
                stamps = self.fiscal.days(np.asarray(periods, np.int64)).astype("datetime64[D]")
            case "minute":
                stamps = units.astype("datetime64[m]")
            case "day" | "step":
                stamps = units.astype("datetime64[D]")
            case "business_day":
                stamps = np.busday_offset(_EPOCH, units, "forward", self.weekmask)
            case "month":
                first = units.astype("datetime64[M]").astype("datetime64[D]")
                last = (units + 1).astype("datetime64[M]").astype("datetime64[D]") - DAY
                stamps = np.minimum(first + (self.day_of_month - 1) * DAY, last)
        clock = np.timedelta64(self.time_of_day, "m")
        dates = pd.DatetimeIndex(stamps.astype("datetime64[us]") + clock)
        return dates.tz_localize("UTC").tz_convert(self.timezone) if self.timezone else dates

    def periods(self, dates: pd.Index) -> np.ndarray:
        """The period that each date or label falls in."""
        stamps = dates.values
        match self.unit:
            case _ if self.fiscal:
                days = stamps.astype("datetime64[D]").astype(np.int64)
                return self.fiscal.periods(days - self.closing) + self.closing
            case "minute":
                units = stamps.astype("datetime64[m]").astype(np.int64)
            case "day" | "step":
                units = stamps.astype("datetime64[D]").astype(np.int64)
            case "business_day":
                days = np.busday_offset(
                    stamps.astype("datetime64[D]"), 0, "backward", self.weekmask
                )
                origin = np.busday_offset(_EPOCH, 0, "forward", self.weekmask)
                units = np.busday_count(origin, days, self.weekmask)
            case "month":
                units = stamps.astype("datetime64[M]").astype(np.int64)
        return (units - self.phase + self._lead) // self.stride

    def beginnings(self, periods: np.ndarray) -> pd.DatetimeIndex:
        """The first moment that falls in each period."""
        if self.fiscal:
            return self.dates(periods - self.closing).normalize() + self.closing * DAY
        opening = replace(self, phase=self.phase - self._lead, day_of_month=1, time_of_day=0)
        return opening.dates(periods)

    @property
    def _lead(self) -> int:
        """How many units of a period come before its date."""
        return self.stride - 1 if self.closing else 0

    @property
    def cycles(self) -> tuple[float, ...]:
        """Lengths in periods of the cycles that this calendar can show, shortest first."""
        open_days = self.weekmask.count("1") if self.unit == "business_day" else 7
        lengths = (cycle * open_days / 7 / self.stride for cycle in _CYCLES[self.unit])
        return tuple(length for length in lengths if length >= 2)

    @property
    def periods_a_day(self) -> int:
        """1 for a day or anything longer."""
        return round(self.cycles[0]) if len(self.cycles) > 2 else 1

    @property
    def periods_a_week(self) -> int:
        """1 for a week or anything longer."""
        return round(self.cycles[-2]) if len(self.cycles) > 1 else 1

    @property
    def periods_a_year(self) -> float:
        """1 for a year or anything longer, and for numbered steps."""
        return max(self.cycles, default=1)

    @property
    def is_finer_than_daily(self) -> bool:
        return self.periods_a_day > 1

    @property
    def is_finer_than_monthly(self) -> bool:
        return self.periods_a_year > 24

    @property
    def has_weekdays(self) -> bool:
        """Whether a period lies within one day."""
        longest = {"minute": MINUTES_A_DAY, "day": 1, "business_day": 1}.get(self.unit, 0)
        return self.stride <= longest

    @property
    def season(self) -> int:
        """The lag of the seasonal-naive forecast: the shortest cycle, or 1 without any."""
        return round(self.cycles[0]) if self.cycles else 1

    def most_periods_in(self, name: str) -> int:
        """In a day, week, month, quarter or year. It is 0 where not even one fits."""
        a_year = self.periods_a_year if self.cycles else sum(_CYCLES[self.unit][-1:]) / self.stride
        periods = a_year / DAYS_A_YEAR * LONGEST_IN_DAYS[name]
        repeated = -(-60 // self.stride) if self.timezone and self.unit == "minute" else 0
        return ceil(periods - 0.05) + repeated if periods > 0.9 else 0

    def coprime(self, least: int) -> int:
        """The shortest stride from `least` up that visits every phase of the season."""
        return next(stride for stride in count(max(least, 1)) if gcd(stride, self.season) == 1)

    @property
    def default_horizon(self) -> int:
        if self.unit == "minute" and self.stride < MINUTES_A_DAY:
            return max(2 * MINUTES_A_DAY // max(self.stride, 30), 8)
        usual = {
            ("day", 1): 28,
            ("business_day", 1): 4 * self.weekmask.count("1"),
            ("day", 7): 13,
            ("month", 3): 8,
            ("month", 12): 5,
        }
        return usual.get((self.unit, self.stride), 12)

    def __str__(self) -> str:
        name = _NAMES.get((self.unit, self.stride), f"every {self.stride} {self.unit}s")
        sample = self.dates(np.arange(7))
        if self.fiscal:
            name += f", as fiscal periods of {self.fiscal}, on {sample[0].day_name()}s"
        elif self.unit == "business_day" and self.weekmask != WEEKDAYS:
            days = sorted(set(zip(sample.dayofweek, sample.day_name(), strict=True)))
            name = "daily on " + ", ".join(day[:3] for _, day in days)
        elif self.unit == "day" and self.stride % 7 == 0:
            name += f", on {sample[0].day_name()}s"
        elif self.unit == "month":
            name += ", on " + (
                "the last day" if self.day_of_month == MONTH_END else f"day {self.day_of_month}"
            )
            if self.stride > 1:
                name += " of " + ", ".join(month[:3] for month in sample.month_name().unique())
        if self.time_of_day:
            name += f", at {sample[0]:%H:%M}"
        return f"{name}, in {self.timezone}" if self.timezone else name
