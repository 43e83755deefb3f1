import numpy as np
from scipy.signal import lfilter

from truecast.core.calendar import Calendar
from truecast.core.panel import Panel, Ragged, offsets_of

MEMBERS = 8


def ragged(rows):
    return Ragged(np.concatenate(rows, dtype=float), offsets_of(np.array([*map(len, rows)])))


def panel_of(rows, unit="month", starts=0, **more):
    """Series that start in 1970, with MEMBERS to a region."""
    ids = np.array([f"s{number:04}" for number in range(len(rows))], object)
    regions = (np.arange(len(rows)) // MEMBERS).astype(str).astype(object)
    starts = np.zeros(len(rows), int) + starts
    return Panel(
        ids, starts, ragged(list(rows)), Calendar(unit), labels={"region": regions}, **more
    )


def correlated(regions, across, over_time, length=120):
    """Shocks of size 1, which correlate within a region and linger."""
    random = np.random.default_rng(0)
    common = random.standard_normal((regions, length)).repeat(MEMBERS, axis=0)
    shocks = np.sqrt(across) * common + np.sqrt(1 - across) * random.standard_normal(common.shape)
    return 100 + lfilter([1], [1, -over_time], shocks)
