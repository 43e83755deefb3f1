"""Small panels with known habits, and the checks' verdict on them."""

import numpy as np

from truecast.core.calendar import Calendar
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.core.settings import QualitySettings
from truecast.ingest.reading import Reading
from truecast.quality import check

MONTHS = Calendar("month")
JANUARY_2010 = 480


def sales(series=3, length=72, seed=0):
    """Seasonal, growing and a little noisy."""
    rng, time = np.random.default_rng(seed), np.arange(length)
    shape = (1 + time / 200) * (1 + 0.3 * np.sin(2 * np.pi * time / 12))
    return rng.uniform(100, 200, (series, 1)) * shape * rng.lognormal(0, 0.04, (series, length))


def panel_of(rows, calendar=MONTHS, start=JANUARY_2010):
    ids = np.array([f"s{row}" for row in range(len(rows))], object)
    y = Ragged(np.concatenate([[], *rows]), offsets_of(np.array([len(row) for row in rows])))
    return Panel(ids, np.full(len(rows), start), y, calendar)


def results_of(panel, previous=None, findings=(), watched_since=None, are_sums=False, **settings):
    reading = Reading(panel=panel, findings=list(findings))
    return check(reading, previous, QualitySettings(**settings), watched_since, are_sums)


def failures(panel, previous=None, **options):
    return {r.name: r for r in results_of(panel, previous, **options) if r.failed}
