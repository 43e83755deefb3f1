"""The regular grid of dates that a panel lives on.

Everything past ingest counts time in whole *periods*. Their numbering depends on the calendar
alone, never on the data, so a cutoff means the same date in every run.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

Unit = Literal["minute", "day", "business_day", "month"]

MINUTES_A_DAY = 24 * 60
DAYS_A_YEAR = 365.25
MONTH_END = 31
_EPOCH = np.datetime64("1970-01-01")
# The cycles that people live by, in each unit: day, week and year, or those that apply.
_CYCLES: dict[Unit, tuple[float, ...]] = {
    "minute": (MINUTES_A_DAY, 7 * MINUTES_A_DAY, DAYS_A_YEAR * MINUTES_A_DAY),
    "day": (7, DAYS_A_YEAR),
    "business_day": (5, DAYS_A_YEAR * 5 / 7),
    "month": (12,),
}


@dataclass(frozen=True)
class Calendar:
    """Period `p` falls `p * stride + phase` units after the start of 1970."""

    unit: Unit
    stride: int = 1
    phase: int = 0
    day_of_month: int = 1  # for months; a shorter month takes its last day
    timezone: str | None = None  # for minutes; the periods then count elapsed time, in UTC

    def dates(self, periods: np.ndarray) -> pd.DatetimeIndex:
        units = np.asarray(periods, np.int64) * self.stride + self.phase
        match self.unit:
            case "minute":
                stamps = units.astype("datetime64[m]")
            case "day":
                stamps = units.astype("datetime64[D]")
            case "business_day":
                stamps = np.busday_offset(_EPOCH, units)
            case "month":
                first = units.astype("datetime64[M]").astype("datetime64[D]")
                last = (units + 1).astype("datetime64[M]").astype("datetime64[D]") - 1
                stamps = np.minimum(first + (self.day_of_month - 1), last)
        dates = pd.DatetimeIndex(stamps.astype("datetime64[us]"))
        return dates.tz_localize("UTC").tz_convert(self.timezone) if self.timezone else dates

    def periods(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """The period that each date falls in."""
        stamps = dates.values
        match self.unit:
            case "minute":
                units = stamps.astype("datetime64[m]").astype(np.int64)
            case "day":
                units = stamps.astype("datetime64[D]").astype(np.int64)
            case "business_day":
                days = np.busday_offset(stamps.astype("datetime64[D]"), 0, roll="backward")
                units = np.busday_count(_EPOCH, days)
            case "month":
                units = stamps.astype("datetime64[M]").astype(np.int64)
        return (units - self.phase) // self.stride

    @property
    def cycles(self) -> tuple[float, ...]:
        """Lengths in periods of the cycles that this calendar can show, shortest first."""
        lengths = (cycle / self.stride for cycle in _CYCLES[self.unit])
        return tuple(length for length in lengths if length >= 2)

    @property
    def season(self) -> int:
        """The lag of the seasonal-naive forecast: the shortest cycle, or 1 without any."""
        return round(self.cycles[0]) if self.cycles else 1

    @property
    def default_horizon(self) -> int:
        if self.unit == "minute" and self.stride < MINUTES_A_DAY:
            return max(2 * MINUTES_A_DAY // max(self.stride, 30), 8)
        usual = {
            ("day", 1): 28,
            ("business_day", 1): 20,
            ("day", 7): 13,
            ("month", 3): 8,
            ("month", 12): 5,
        }
        return usual.get((self.unit, self.stride), 12)
