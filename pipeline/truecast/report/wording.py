"""Dates and names as the pages spell them."""

import re
from dataclasses import dataclass
from datetime import datetime

from truecast.core.wording import counted

# By how a frequency is spelled: its period, its dates' format, and what seasonal naive repeats.
_PERIODS = {
    ".*fiscal": ("period", "%-d %b %Y", "last year"),
    "yearly": ("year", "%Y", "the last value"),
    "quarterly": ("quarter", "%b %Y", "last year"),
    "monthly": ("month", "%b %Y", "last year"),
    "weekly": ("week", "%-d %b %Y", "last year"),
    "daily|business": ("day", "%-d %b %Y", "last week"),
    "hourly": ("hour", "%-d %b %Y, %H:%M", "yesterday"),
    r"every (\d+ )?minute": ("period", "%-d %b %Y, %H:%M", "the last cycle"),
    r"numbered|every \d+ step": ("step", "d", "the last value"),
    "": ("period", "%-d %b %Y", "the last cycle"),
}


@dataclass(frozen=True)
class Period:
    noun: str
    date_format: str
    repeated: str

    @classmethod
    def of(cls, frequency: str) -> Period:
        return next(cls(*words) for start, words in _PERIODS.items() if re.match(start, frequency))

    def count(self, number: int) -> str:
        return counted(number, self.noun)

    def date(self, moment: datetime | int) -> str:
        return format(moment, self.date_format)


def tier_name(tier: str) -> str:
    return "All series" if tier == "all" else tier
