"""Bounded samples of the series, chosen by a hash of the id and by nothing after the origin."""

from typing import NamedTuple

import numpy as np

from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.core.settings.forecasting import horizon_of
from truecast.prepare.history import window_of
from truecast.prepare.profile import assign_tiers, default_tier_bounds, tier_codes

_GOLDEN = 0x9E3779B97F4A7C15


class Size(NamedTuple):
    """The most that a sample may hold."""

    series: int
    points: int
    forecasts: int  # series times steps


COMPARED = Size(series=3000, points=3_000_000, forecasts=40_000)


def sample_rows(
    panel: Panel, origin: int, settings: ForecastSettings, size: Size, salt: int = 0
) -> np.ndarray:
    """Series observed at `origin`, shared fairly among the tiers. Each salt draws anew.

    They come in an order that keeps any leading part of them just as fair.
    """
    most = max(min(size.series, size.forecasts // horizon_of(panel.calendar, settings)), 1)
    rows = panel.observed_at(origin)
    draws = panel.hashes[rows] * np.uint64((2 * int(salt) * _GOLDEN + 1) % 2**64)
    ages = origin - panel.starts[rows] + 1
    names, codes = tier_codes(panel, rows, ages, settings.tier_bounds)
    queues = [_lowest(draws, np.flatnonzero(codes == code), most) for code in range(len(names))]
    drawn, places = np.concatenate(queues), np.concatenate([np.arange(len(q)) for q in queues])
    drawn = drawn[np.lexsort((draws[drawn], places))][:most]
    points = np.cumsum(np.minimum(ages[drawn], window_of(panel.calendar, settings)))
    return rows[drawn[: max(int((points <= size.points).sum()), 1)]]


def _lowest(draws: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    if len(among) > count:
        among = among[np.argpartition(draws[among], count)[:count]]
    return among[np.argsort(draws[among])]


def truncated_ages(
    panel: Panel, rows: np.ndarray, origin: int, settings: ForecastSettings
) -> np.ndarray:
    """The lengths of history to train on: some long series are truncated into each empty tier.

    Otherwise the first series to grow into that tier would find no past errors there.
    """
    ages = origin - panel.starts[rows] + 1
    bounds = settings.tier_bounds or default_tier_bounds(panel.calendar)
    codes, random = (
        np.searchsorted(bounds, ages, side="right"),
        np.random.default_rng(origin % 2**32),
    )
    counts = np.bincount(codes, minlength=len(bounds) + 1)
    old = random.permutation(np.flatnonzero(codes == len(bounds)))
    for code in range(1, len(bounds) if panel.given_tiers is None else 0):
        wanted = 0 if counts[code] else min(counts[code - 1], len(old) // 3)
        ages[old[:wanted]], old = (
            random.integers(bounds[code - 1], bounds[code], wanted),
            old[wanted:],
        )
    return ages


def limits(panel: Panel, origin: int, settings: ForecastSettings) -> dict[str, np.ndarray]:
    """For each limited model, the hashes of the series in its tier, or of the largest."""
    if not settings.limits:
        return {}
    rows, season = panel.observed_at(origin), panel.calendar.season
    tiers = assign_tiers(panel, rows, origin - panel.starts[rows] + 1, settings.tier_bounds)
    volumes = np.nanmean(np.abs(panel.after(rows, origin - season, season)), axis=1)
    by_volume = rows[np.lexsort((panel.hashes[rows], -volumes))]
    return {
        name: panel.hashes[by_volume[: int(limit)] if limit.isdecimal() else rows[tiers == limit]]
        for name, limit in settings.limits.items()
    }
