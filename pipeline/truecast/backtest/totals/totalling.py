"""The totals at one cutoff, as columns of the warehouse's tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from truecast.backtest.rows import Columns
from truecast.backtest.schedule import BLOCK_POINTS, Schedule
from truecast.backtest.totals.request import EACH_SERIES, Span, spans_of
from truecast.backtest.totals.spread import Gauge, multiples, over
from truecast.backtest.totals.sums import Sums
from truecast.models.forecast import NORMAL_QUANTILES
from truecast.panel import Panel
from truecast.settings import ForecastSettings
from truecast.tables import QUANTILES


def totals_at(
    cutoff: int, means: np.ndarray, panel: Panel, groups: pd.DataFrame, schedule: Schedule
) -> Iterator[Columns]:
    """`means` are the published ones: of the series observed at a backtest's cutoff, or at the
    schedule's end of every series, each from its own last value.
    """
    spans, rows = spans_of(schedule.settings, schedule.horizon), panel.observed_at(cutoff)
    settings = schedule.settings.model_copy(update={"event_effects": {}})  # sums carry no events
    if cutoff == schedule.end:
        each = Sums.of_series(panel, np.arange(len(panel)), panel.ends, means)
        means = _from_cutoff(cutoff, means[rows], panel, rows)
    together = Sums.of_series(panel, rows, np.full(len(rows), cutoff), means)
    if spans:
        sums = each if cutoff == schedule.end else together
        yield _columns(sums, spans, settings) | {"total_by": EACH_SERIES}
    spans = sorted({*spans, *((step, step) for step in range(1, schedule.horizon + 1))})
    for name, labels in groups.items():
        yield _columns(together.by(labels.to_numpy()[rows]), spans, settings) | {"total_by": name}


def _from_cutoff(cutoff: int, means: np.ndarray, panel: Panel, rows: np.ndarray) -> np.ndarray:
    """A series that runs on past the others adds its actuals first, and then its forecast."""
    steps = np.arange(means.shape[1]) - (panel.ends[rows] - cutoff)[:, None]
    known = panel.after(rows, cutoff, means.shape[1])
    return np.where(np.isnan(known), np.take_along_axis(means, steps.clip(0), axis=1), known)


def _columns(sums: Sums, spans: list[Span], settings: ForecastSettings) -> Columns:
    panel, mean = sums.panel, over(sums.mean, spans)
    by_kind = multiples(panel, spans, settings)
    parts = min(len(panel.y.values) // BLOCK_POINTS + 1, len(panel))
    quantiles = np.concatenate(
        [
            _quantiles(mean[rows], Gauge.of(panel.take(rows), spans, settings), by_kind)
            for rows in np.array_split(np.arange(len(panel)), parts)
        ]
    )
    rows, (firsts, lasts) = (
        np.arange(len(panel)).repeat(len(spans)),
        np.tile(spans, (len(panel), 1)).T,
    )
    return {
        "name": panel.ids[rows],
        "series": sums.members[rows],
        "cutoff": panel.ends[rows],
        "first_ds": panel.ends[rows] + firsts,
        "last_ds": panel.ends[rows] + lasts,
        "first_step": firsts,
        "last_step": lasts,
        "mean": mean.ravel(),
        **dict(zip(QUANTILES, quantiles.reshape(len(rows), -1).T, strict=True)),
        "y": sums.outcomes(spans).ravel(),
    }


def _quantiles(mean: np.ndarray, gauge: Gauge, by_kind: np.ndarray) -> np.ndarray:
    """Small biases add up over many series, so a mean far from the gauge's is less sure."""
    history = gauge.history
    shapes = by_kind[history.is_sparse.astype(int)]
    doubt = np.nan_to_num(mean - gauge.mean)[..., None]
    spread = np.nan_to_num(gauge.sd)[..., None] * shapes
    offsets = np.sign(shapes) * np.hypot(spread, doubt * NORMAL_QUANTILES)
    quantiles = np.maximum(np.sort(mean[..., None] + offsets), history.floor[:, None, None])
    return np.where(history.is_count[:, None, None], np.rint(quantiles), quantiles)
