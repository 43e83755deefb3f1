"""The public holidays of a country, region or stock exchange, from the `holidays` library."""

import warnings
from datetime import date
from typing import Any

from truecast.core.errors import InputError
from truecast.core.wording import listed, quoted


def holidays_in(place: str, years: range) -> tuple[list[tuple[date, str]], int]:
    """Dates and names, with the last year that the library has them all for."""
    country, region = _find(place)
    known: dict[int, list[tuple[date, str]]] = {}
    start = min(max(country.start_year, years[0]), country.end_year)
    for year in range(start, min(country.end_year, years[-1] + 2) + 1):
        with warnings.catch_warnings(record=True, action="always") as caught:
            listing = country(subdiv=region, years=year)
            days = [(day, name) for day in listing for name in listing.get_list(day)]
        if not any(warning.category is UserWarning for warning in caught):  # that some are missing
            known[year] = days
    if not known:
        return [], years[0] - 1
    # Earlier years get those that keep to one date, as Christmas does.
    first = min(known)
    later = {(day.month, day.day) for day, _ in known.get(first + 1, [])}
    fixed = [(day, name) for day, name in known[first] if (day.month, day.day) in later]
    earlier = [(day.replace(year), name) for year in range(years[0], first) for day, name in fixed]
    return earlier + [day for days in known.values() for day in days], max(known)


def _find(place: str) -> tuple[Any, str | None]:
    import holidays
    from babel.core import get_global
    from holidays.registry import COUNTRIES, FINANCIAL

    code, _, region = place.strip().casefold().partition("-")
    # The library has no MAR for Morocco, as that is its name for March.
    codes = {code.upper(), *get_global("territory_aliases").get(code.upper(), [])[:1]}
    entries = [*COUNTRIES.values(), *FINANCIAL.values()]
    if not (name := next((e[0] for e in entries if codes & set(map(str.upper, e))), None)):
        raise InputError(
            f"There are no holidays for {quoted(place)}. Give --holidays a country's code, "
            "with a region's if you like, such as US or AU-VIC."
        )
    country = getattr(holidays, name).get_entity()
    regions = {
        own.casefold(): own for own in (*country.subdivisions, *country.subdivisions_aliases)
    }
    if region and region not in regions:
        choices = f"Choose from {listed(country.subdivisions, 60)}" if regions else "It has none"
        raise InputError(f"--holidays {quoted(place)} names no region of {name}. {choices}.")
    return country, regions.get(region)
