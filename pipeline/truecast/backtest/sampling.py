"""Bounded samples of the series, chosen by a hash of the id and by nothing after the origin."""

import numpy as np

from truecast.panel import Panel
from truecast.prepare.history import window_of
from truecast.prepare.profile import assign_tiers
from truecast.settings import ForecastSettings

_GOLDEN = 0x9E3779B97F4A7C15


def sample_rows(
    panel: Panel, origin: int, settings: ForecastSettings, size: tuple[int, int], salt: int = 0
) -> np.ndarray:
    """Series observed at `origin`, within so many series and points, shared fairly among tiers.

    They come in an order that keeps any leading part of them just as fair.
    """
    most_series, most_points = size
    rows = panel.observed_at(origin)
    lots = panel.hashes[rows] * np.uint64((2 * int(salt) * _GOLDEN + 1) % 2**64)
    rows = rows[np.argsort(lots)]
    ages = origin - panel.starts[rows] + 1
    tiers = assign_tiers(panel, rows, ages, settings.tier_bounds)
    places = np.empty(len(rows), int)
    for tier in set(tiers.tolist()):
        places[tiers == tier] = np.arange((tiers == tier).sum())
    order = np.argsort(places, kind="stable")[:most_series]
    points = np.cumsum(np.minimum(ages[order], window_of(panel.calendar, settings)))
    return rows[order[: max(np.searchsorted(points, most_points, side="right"), 1)]]


def limits(panel: Panel, origin: int, settings: ForecastSettings) -> dict[str, np.ndarray]:
    """For each limited model, the hashes of the series in its tier, or of the largest."""
    if not settings.limits:
        return {}
    rows, season = panel.observed_at(origin), panel.calendar.season
    tiers = assign_tiers(panel, rows, origin - panel.starts[rows] + 1, settings.tier_bounds)
    volumes = np.nanmean(np.abs(panel.after(rows, origin - season, season)), axis=1)
    by_volume = rows[np.lexsort((panel.hashes[rows], -volumes))]
    return {
        name: panel.hashes[by_volume[: int(limit)] if limit.isdigit() else rows[tiers == limit]]
        for name, limit in settings.limits.items()
    }
