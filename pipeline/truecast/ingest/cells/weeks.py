"""Numbered weeks, in the first usual way of counting that has all of a column's numbers."""

import numpy as np

from truecast.core.calendar import DAY

# The day that weeks start on, the day of January that week 1 holds, and how many of its days a
# week must have in its year.
_SYSTEMS = [
    ("Mon", 4, 4),  # ISO 8601
    ("Sun", 4, 4),  # epidemiology in the United States
    ("Sun", 1, 1),  # a spreadsheet's WEEKNUM
    ("Sun", 7, 1),  # strftime's %U, which has a week 0
]


def read_weeks(years: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The first day of each, or NaT."""
    first, end = ((years - 1970 + n).astype("M8[Y]").astype("M8[D]") for n in (0, 1))
    readings = []
    for weekday, january, least in _SYSTEMS:
        starts = np.busday_offset(first + (january - 1) * DAY, 0, "backward", weekday)
        starts += 7 * (numbers - 1) * DAY
        within = np.minimum(starts + 7 * DAY, end) - np.maximum(starts, first)
        readings.append(np.where(within.astype(int) >= least, starts, np.datetime64("NaT", "D")))
    return min(readings, key=lambda starts: np.isnat(starts).sum())
