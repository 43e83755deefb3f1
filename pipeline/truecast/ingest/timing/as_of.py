"""The observations as they stood on a past date."""

from dataclasses import replace

import numpy as np
import pandas as pd

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.core.settings.forecasting import horizon_of
from truecast.core.settings.reading import end_of
from truecast.ingest.observations import DROPPED, Observations
from truecast.ingest.reading import Report
from truecast.ingest.timing import zones
from truecast.ingest.timing.timeline import Timeline, find_timeline


def timeline(seen: Observations, settings: ReadSettings, report: Report) -> Timeline:
    """Later rows lose their values. Those within the horizon keep their known covariates."""
    if seen.dates.are_steps:
        raise InputError("--as-of needs dates, and the times are numbered steps.")
    clock = zones.wall_clock(seen.dates, zones.zone_for(seen.dates, settings.timezone))
    is_later = clock >= end_of(str(settings.as_of))
    cells = seen.on(is_later)
    owners, seen.series[cells], seen.y[cells] = seen.series[cells], DROPPED, np.nan
    if not seen.dates_in_use(with_a_value=True).any():
        first = pd.Timestamp(np.nanmin(clock)).date()
        raise InputError(
            f"No value is dated up to --as-of {settings.as_of}. The data begins on {first}."
        )
    found = find_timeline(seen, settings, report)
    report.note("as of", str(settings.as_of))
    if not (settings.known or settings.like) or not len(cells):
        return found
    seen.series[cells] = owners
    planned = find_timeline(seen, settings, Report())
    last = planned.periods[seen.dates_in_use(with_a_value=True)].max()
    seen.drop(seen.on(planned.periods > last + horizon_of(planned.calendar, settings)))
    return replace(planned, is_irregular=found.is_irregular)
