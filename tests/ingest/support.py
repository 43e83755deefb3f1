"""Readings as plain data, to compare with what a file says."""

import numpy as np
import pandas as pd

from truecast.core.settings import ReadSettings
from truecast.ingest import read_frame


def series_in(reading):
    """Each id's first date and its values, with None in the gaps."""
    panel = reading.sound_panel()
    firsts = panel.calendar.dates(panel.starts).strftime("%Y-%m-%d %H:%M")
    return {
        name: (first.removesuffix(" 00:00"), [None if np.isnan(y) else y for y in values.tolist()])
        for name, first, values in zip(panel.ids, firsts, panel.y, strict=True)
    }


def values_in(reading):
    return {name: values for name, (_, values) in series_in(reading).items()}


def finding(reading, kind):
    (found,) = [found for found in reading.findings if found.kind == kind]
    return found


def reading_from(columns, **settings):
    return read_frame(pd.DataFrame(columns), ReadSettings(**settings))
