"""Clock times, offsets and daylight saving."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.wording import quoted
from truecast.ingest.cells.dates import Dates
from truecast.ingest.observations import Observations
from truecast.ingest.reading import Report

# One zone for each widely used set of daylight-saving rules.
_ZONES = (
    *(f"Europe/{city}" for city in ("London", "Berlin", "Helsinki")),
    *(f"America/{city}" for city in ("New_York", "Chicago", "Denver", "Los_Angeles", "Anchorage")),
    *(f"America/{city}" for city in ("Halifax", "Santiago", "Sao_Paulo", "Mexico_City")),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland", "Asia/Jerusalem"),
)


def zone_for(dates: Dates, named: str | None) -> str | None:
    return _checked(named) or _zone_of_midnights(dates)


def _checked(zone: str | None) -> str | None:
    try:
        return zone and ZoneInfo(zone).key
    except KeyError, ValueError, OSError:
        raise InputError(
            f"--timezone {quoted(zone)} is not a time zone. Give a name such as Europe/Berlin."
        ) from None


def wall_clock(dates: Dates, zone: str | None) -> np.ndarray:
    """What a clock in the zone showed, or the file's own clock if there is no zone."""
    if zone is None:
        return dates.clock
    local = _in_zone(dates.clock - dates.offsets, zone)
    return np.where(np.isnat(dates.offsets), dates.clock, local)


def _zone_of_midnights(dates: Dates) -> str | None:
    """Local midnights that are stored in UTC show their zone by moving with its summer time."""
    clock = dates.clock[~np.isnat(dates.clock)]
    is_utc = dates.offsets == np.timedelta64(0, "us")
    if not is_utc.any() or len(pd.unique(_time_of_day(clock))) != 2:
        return None
    return next((zone for zone in _ZONES if not _time_of_day(_in_zone(clock, zone)).any()), None)


def _time_of_day(clock: np.ndarray) -> np.ndarray:
    return (clock - clock.astype("datetime64[D]")).astype(np.int64)


def zone_of(dates: Dates) -> str | None:
    """A zone that gives the stated offsets, so that forecasts keep to the same clock."""
    stated = ~np.isnat(dates.offsets) & ~np.isnat(dates.clock)
    if dates.zone or not stated.any():
        return dates.zone
    clock, offsets = dates.clock[stated], dates.offsets[stated]
    if (offsets == offsets[0]).all():
        hours, minutes = divmod(abs(ahead := int(offsets[0] / np.timedelta64(1, "m"))), 60)
        return f"{'+' if ahead > 0 else '-'}{hours:02}:{minutes:02}" if ahead else "UTC"
    return next((z for z in _ZONES if np.array_equal(_in_zone(clock - offsets, z), clock)), "UTC")


def minutes_ahead(zone: str, utc: pd.Timestamp) -> int:
    return utc.tz_localize("UTC").tz_convert(zone).utcoffset() // timedelta(minutes=1)


def elapsed(seen: Observations, used: np.ndarray, zone: str, report: Report) -> np.ndarray:
    """The dates in UTC, with one more for the second time round of each hour that comes twice."""
    summer, winter = (_instants(seen.dates, zone, is_summer) for is_summer in (True, False))
    problem = f"Clocks in {zone} skipped the time in {{count}} ({{example}}). Check --timezone."
    report.flag("unreadable_values", seen.drop(seen.on(np.isnat(summer))), problem, seen.example)
    earlier = np.where(used, np.minimum(summer, winter), np.datetime64("NaT", "us"))
    later = np.maximum(summer, winter)
    twice = earlier < later
    if not len(cells := seen.on(twice)):
        return earlier
    repeats = pd.Series(cells).groupby([seen.series[cells], seen.date[cells]])
    is_oldest_first = np.mean(np.diff(seen.dates.clock[used]) > np.timedelta64(0, "us")) >= 0.5
    cells = cells[repeats.cumcount(ascending=is_oldest_first).to_numpy() % 2 == 1]
    seen.date = seen.date.copy()
    seen.date[cells] = len(earlier) + np.searchsorted(np.flatnonzero(twice), seen.date[cells])
    seen.written = pa.concat_arrays([seen.written, seen.written.filter(twice)])
    return np.append(earlier, later[twice])


def _instants(dates: Dates, zone: str, is_summer: bool) -> np.ndarray:
    """In UTC. `is_summer` settles the hour that comes twice, and the one that is skipped is NaT."""
    unstated = np.isnat(dates.offsets)
    clock = pd.DatetimeIndex(dates.clock[unstated])
    local = clock.tz_localize(zone, ambiguous=np.full(len(clock), is_summer), nonexistent="NaT")
    utc = dates.clock - dates.offsets
    utc[unstated] = local.values
    return utc


def _in_zone(utc: np.ndarray, zone: str) -> np.ndarray:
    return pd.DatetimeIndex(utc).tz_localize("UTC").tz_convert(zone).tz_localize(None).values
