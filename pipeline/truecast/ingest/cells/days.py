"""Days, weeks, months, quarters and years as people write them, read a whole column at a time."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from itertools import pairwise

import numpy as np
from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

from truecast.core.settings.reading import DateOrder
from truecast.ingest.cells.day_order import THREE_NUMBERS, full_year, read_in_order
from truecast.ingest.cells.weeks import read_weeks

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR, _SHORT_YEAR, _BREAK = r"(?P<year>\d{4})", r"'?(?P<year>\d{4}|\d\d)", r"[-/._, ]*"
_QUARTER, _WEEK = r"(?:q|qtr|quarter|t|k)\.? ?", r"(?:w|wk|week|kw|cw) ?"
# A year, or one of its numbered parts, by the frequency that it implies.
_PARTS = {
    "YS": [rf"(?:fy|cy|yr?)? ?{_YEAR}(?:\.0|\*| ?\[yr\d+\]|年|-m13)?"],  # M13 is a year's mean
    "6MS": [rf"{_YEAR}{_BREAK}[hs](?P<n>[12])", rf"[hs](?P<n>[12]){_BREAK}{_YEAR}"],
    "QS": [
        rf"(?:fy ?)?{_SHORT_YEAR}{_BREAK}{_QUARTER}0?(?P<n>[1-4])",
        rf"{_QUARTER}(?P<n>[1-4]){_BREAK}(?:fy ?)?{_SHORT_YEAR}",
        rf"(?P<n>[1-4])(?:st|nd|rd|th)? ?{_QUARTER}{_BREAK}{_SHORT_YEAR}",
    ],
    "MS": [
        rf"{_YEAR}(?:[-/._ ]|{_BREAK}m|年)(?P<n>\d\d?)月?",
        rf"(?P<n>\d\d?)[-/. ]{_YEAR}",
        rf"{_YEAR}(?P<n>\d\d)",
    ],
    "D": [rf"{_YEAR}-d(?P<n>\d{{1,3}})"],
    "W": [rf"{_YEAR}{_BREAK}{_WEEK}(?P<n>\d\d?)", rf"{_WEEK}(?P<n>\d\d?)[-/., ]+{_YEAR}"],
}
_PART_PATTERNS = [(freq, re.compile(form)) for freq, forms in _PARTS.items() for form in forms]
MONTHS_IN = {"YS": 12, "6MS": 6, "QS": 3, "MS": 1}
_YEAR_FIRST = re.compile(r"(\d{3,4})[-/._年 ]+(\d\d?)[-/._月 ]+(\d\d?)[日.]?|(\d{4})(\d\d)(\d\d)")
_MONTH_AND_YEAR = re.compile(rf"({MONTH}){_BREAK}'?(\d\d)|(\d\d)-({MONTH})")
_WORD = r"[^\W\d_]{2,}"
_MONTH_WORD = re.compile(
    rf"(?P<day>\d\.?[- ]?(?:de )?)?(?P<word>{_WORD})\.?[-/ ](?:de )?(?:\d{{4}}|\d\d)\b"
    rf"|^\d{{4}}[-/. ](?P<last>{_WORD})\.?$"
)
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "tr", "ru")


def read_days(texts: list[str], order: DateOrder | None) -> np.ndarray:
    """The first day of what each distinct, lower-case text names, or NaT."""
    texts = _with_full_years(in_english(_spelled_out(texts)))
    numbers = {i: found for i, text in enumerate(texts) if (found := THREE_NUMBERS.fullmatch(text))}
    days = np.array([None if i in numbers else _day(t) for i, t in enumerate(texts)], "M8[D]")
    if numbers:
        days[list(numbers)] = read_in_order(list(numbers.values()), order)
    if weeks := {i: week for i in np.flatnonzero(np.isnat(days)) if (week := _week(texts[i]))}:
        days[list(weeks)] = read_weeks(*np.array(list(weeks.values())).T)
    return days


def frequency_named(text: str) -> str | None:
    """The frequency that a date shows by its form alone, as 2024 Q1 does."""
    if re.fullmatch(rf"{MONTH}{_BREAK}\d{{4}}|\d{{4}}{_BREAK}{MONTH}", text):
        return "MS"
    return next((freq for freq, pattern in _PART_PATTERNS if pattern.fullmatch(text)), None)


def _day(text: str) -> date | None:
    with suppress(ValueError, OverflowError):
        if found := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, filter(None, found.groups())))
        for freq, pattern in _PART_PATTERNS:
            if found := pattern.fullmatch(text):
                year, n = full_year(found["year"]), int(found.groupdict().get("n", 1))
                if freq == "D":
                    return datetime.strptime(f"{year} {n}", "%Y %j").date()
                return None if freq == "W" else date(year, (n - 1) * MONTHS_IN[freq] + 1, 1)
        if len(text) < 50 and re.search(MONTH, text):
            day = parser.parse(text, default=datetime.min, ignoretz=True).date()
            return day if day.year > 1 else None
    return None


def _week(text: str) -> tuple[int, int] | None:
    found = next(filter(None, (re.fullmatch(form, text) for form in _PARTS["W"])), None)
    return (int(found["year"]), int(found["n"])) if found else None


def _spelled_out(texts: list[str]) -> list[str]:
    """2019-20 as a fiscal year, and 202437 as a week, where the column cannot be months."""
    pairs = {t: found for t in texts if (found := re.fullmatch(r"(\d{4})[-/]?(\d\d|\d{4})", t))}
    numbers = [(int(found[1]), int(found[2])) for found in pairs.values()]
    if len(pairs) > 1 and all((year + 1 - n) % 100 == 0 for year, n in numbers):
        return [pairs[text][1] if text in pairs else text for text in texts]
    if len({n for _, n in numbers if n > 12}) > 2 and all(n <= 53 for _, n in numbers):
        return [f"{pairs[t][1]}-w{pairs[t][2]}" if t in pairs else t for t in texts]
    return texts


def in_english(texts: list[str]) -> list[str]:
    """With the month names of another language translated."""
    dates = [found for text in texts if (found := _MONTH_WORD.search(text))]
    words = {found["word"] or found["last"] for found in dates}
    could_be_months = len(words) > 1 or any(found["day"] for found in dates)  # "store 12" is none
    if not could_be_months or len(words) > 30 or all(re.fullmatch(MONTH, w) for w in words):
        return texts
    names = max(map(_month_names, _LANGUAGES), key=lambda names: len(words & set(names)))
    return [re.sub(_WORD, lambda word: names.get(word[0], word[0]), text) for text in texts]


def months_in_english(names: list[str]) -> list[str]:
    """Likewise, for months without their year."""
    return [text.removesuffix(" 2000") for text in in_english([f"{name} 2000" for name in names])]


@cache
def _month_names(language: str) -> dict[str, str]:
    from babel.dates import get_month_names

    english = get_month_names("abbreviated", locale="en")
    forms = [
        get_month_names("wide", "format", language),
        get_month_names("wide", "stand-alone", language),
        get_month_names("abbreviated", "format", language),
    ]
    return {"de": "of", "mrz": "mar"} | {
        spelling: english[number].lower()
        for names in forms
        for number, name in names.items()
        for spelling in (name.lower()[:3], name.lower().rstrip("."))
    }


def _with_full_years(texts: list[str]) -> list[str]:
    """Jan-24 as January 2024, unless it is the number that counts up, as a day's does."""
    pairs = {
        text: (found[1] or found[4], found[2] or found[3])
        for text in texts
        if (found := _MONTH_AND_YEAR.fullmatch(text))
    }
    months = [month for month, _ in pairs.values()]
    repeats = sum(month == following for month, following in pairwise(months))
    starts_a_month = any(number == "01" for _, number in pairs.values())
    if repeats > len(months) / 2 and (len(set(months)) > 1 or starts_a_month):
        return texts
    return [f"{pairs[t][0]} {full_year(pairs[t][1])}" if t in pairs else t for t in texts]
