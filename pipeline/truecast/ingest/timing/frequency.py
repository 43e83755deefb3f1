"""The calendar that dates keep to, or that the user asks for."""

import re
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from truecast.core.calendar import MINUTES_A_DAY, MONTH_END, WEEKDAYS, Calendar, Unit
from truecast.core.errors import InputError
from truecast.core.fiscal import fiscal_year_of
from truecast.core.wording import quoted

_MINUTES: dict[Unit, float] = {"minute": 1, "day": MINUTES_A_DAY, "month": 30.44 * MINUTES_A_DAY}
# Each unit as pandas and as people spell it, with how many of the calendar's units it has.
_ALIASES: dict[str, tuple[Unit, int]] = {
    "min|t|minutes?|minutely": ("minute", 1),
    "half-?hourly": ("minute", 30),
    "h|hours?|hourly": ("minute", 60),
    "d|days?|daily": ("day", 1),
    "b|business(?: ?days?)?": ("business_day", 1),
    "w|weeks?|weekly": ("day", 7),
    "m[se]?|months?|monthly": ("month", 1),
    "q[se]?|quarters?|quarterly": ("month", 3),
    "[ya][se]?|years?|yearly|annual(?:ly)?": ("month", 12),
}
_DAYS = ["thu", "fri", "sat", "sun", "mon", "tue", "wed"]  # as 1970 began
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def named_calendar(freq: str) -> Calendar:
    """Periods are dated by their start, unless the alias names an end, as QE and W-SUN do."""
    for spellings, (unit, size) in _ALIASES.items():
        anchors = _MONTHS if unit == "month" else _DAYS if size == 7 else []
        pattern = rf"([1-9]\d{{0,3}})? ?({spellings})(?:-({'|'.join(anchors)}))?"
        if not (found := re.fullmatch(pattern, freq.strip().lower())):
            continue
        count, alias, anchor = found.groups()
        stride = size * int(count or 1)
        if unit == "minute" and stride % MINUTES_A_DAY == 0:
            return Calendar("day", stride // MINUTES_A_DAY)
        if unit == "month" and alias in ("me", "qe", "ye"):
            phase = _MONTHS.index(anchor or "dec") % stride
            return Calendar(unit, stride, phase, MONTH_END, closing=True)
        phase = anchors.index(anchor or ("mon" if size == 7 else "jan")) % stride if anchors else 0
        return Calendar(unit, stride, phase, closing=bool(anchor) and size == 7)
    raise InputError(
        f"--freq {quoted(freq)} is not a frequency from minutes to years. "
        "Give one such as 15min, h, D, B, W, W-SUN, MS, ME, QS or YS."
    )


def infer_calendar(dates: pd.DatetimeIndex, steps: np.ndarray) -> Calendar | None:
    """From sorted, distinct dates and the minutes between neighbours. None if irregular."""
    if fiscal := _fiscal_calendar(dates):
        return fiscal
    if _mostly(steps > 24 * MINUTES_A_DAY) and _is_monthly(dates, steps):
        return anchored("month", _stride(steps / _MINUTES["month"]), dates)
    if len(steps) > 4 and _is_twice_a_month(dates, steps):
        return None
    if _mostly(steps >= MINUTES_A_DAY * 0.6) or (
        dates.normalize().is_unique and np.median(steps) > 1200
    ):
        stride = _stride(steps / MINUTES_A_DAY)
        if stride > 1 and (stride % 7 == 0 or len(steps) > 2):
            return anchored("day", stride, dates)
        weekmask = _open_days(dates)
        daily = anchored("day", 1, dates)
        return replace(daily, unit="business_day", weekmask=weekmask) if "0" in weekmask else daily
    stride = _stride(steps)
    strides = steps / stride
    on_grid = _mostly((abs(strides - strides.round()) < 0.2) & (strides > 0.5))
    if on_grid and np.mean(strides < 1.5) >= (0.5 if stride < 15 else 0.1):
        return anchored("minute", stride, dates)
    return None


def anchored(unit: Unit, stride: int, dates: pd.DatetimeIndex) -> Calendar:
    """The calendar of this unit and stride that most of the dates lie on."""
    if unit == "minute":
        minutes = (dates.values + np.timedelta64(30, "s")).astype("M8[m]").astype(np.int64)
        return Calendar(unit, stride, _mode(minutes % stride))
    clock = (dates.hour * 60 + dates.minute).to_numpy()
    time_of_day = _mode(clock) if np.mean(clock == _mode(clock)) > 0.3 else 0
    phase = _mode(Calendar(unit).periods(dates) % stride)
    calendar = Calendar(unit, stride, phase, time_of_day=time_of_day)
    if unit != "month":  # weeks that are dated Friday or Saturday end then
        return replace(calendar, closing=stride == 7 and _DAYS[phase] in ("fri", "sat"))
    day = _mode(dates.day.to_numpy())
    on_day = np.mean(dates.day == np.minimum(day, dates.days_in_month))
    if dates.is_month_end.mean() >= on_day or (on_day < 0.9 and day > 24):
        return replace(calendar, day_of_month=MONTH_END, closing=True)
    return replace(calendar, day_of_month=day)


def _fiscal_calendar(dates: pd.DatetimeIndex) -> Calendar | None:
    year = fiscal_year_of(dates.values.astype("M8[D]").astype(np.int64))
    if not year or (len(year.weeks) == 13 and year.length == 52):  # just every 28 days
        return None
    unit, stride = ("day", 28) if len(year.weeks) == 13 else ("month", 12 // len(year.weeks))
    weekly = anchored("day", 7, dates)
    return replace(weekly, unit=cast(Unit, unit), stride=stride, phase=0, fiscal=year)


def _mode(numbers: np.ndarray) -> int:
    distinct, counts = np.unique(numbers, return_counts=True)
    return int(distinct[counts.argmax()])


def _mostly(holds: np.ndarray) -> bool:
    """Allows for a tenth, and for one slip in a short list."""
    return bool((~holds).sum() <= max(len(holds) / 10, len(holds) >= 6))


def _stride(steps: np.ndarray) -> int:
    """The usual step if the others are near its multiples, or else one that divides them all."""
    whole = np.maximum(steps.round(), 1).astype(np.int64)
    usual = _mode(whole)
    strides = steps / usual
    near = (abs(strides - strides.round()) < 0.3) & (strides > 0.5)
    return usual if _mostly(near) and np.mean(whole == usual) > 0.5 else int(np.gcd.reduce(whole))


def _is_monthly(dates: pd.DatetimeIndex, steps: np.ndarray) -> bool:
    """Not every four weeks, and not a few days that happen to be far apart."""
    if (
        dates.day.nunique() == 1
        or (dates.day >= np.minimum(dates.day.max(), dates.days_in_month)).all()
    ):
        return True
    days = (steps / MINUTES_A_DAY).round().astype(int)
    if len(days) > 2 and _mode(days) < 60 and _mostly(days % _mode(days) == 0):
        return False
    months = steps / _MINUTES["month"]
    return _mostly(abs(months - months.round()) < 0.25)


def _is_twice_a_month(dates: pd.DatetimeIndex, steps: np.ndarray) -> bool:
    days_of_month = np.unique(np.where(dates.is_month_end, MONTH_END, dates.day))
    return len(days_of_month) == 2 and steps.min() > 10 * MINUTES_A_DAY


def _open_days(dates: pd.DatetimeIndex) -> str:
    """The weekdays that have rows, where the lack of the others is no accident."""
    counts = np.bincount(dates.dayofweek, minlength=7)
    weekmask = "".join("1" if count else "0" for count in counts)
    span = pd.date_range(dates[0].normalize(), dates[-1], unit="us").dayofweek
    closed = int((counts[span] == 0).sum())
    chance = (1 - len(dates) / len(span)) ** closed  # of missing just those days at random
    is_full_week = weekmask == WEEKDAYS and closed >= 2 and len(dates) + closed == len(span)
    return weekmask if is_full_week or (closed >= 3 and chance < 0.003) else "1" * 7
