"""The totals at one cutoff, as columns of the warehouse's tables."""

from collections.abc import Iterator

import numpy as np

from truecast.core.columns import Columns
from truecast.core.distribution import NORMAL_QUANTILES
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.hierarchy.request import EACH_SERIES, Span, groups_of, spans_of
from truecast.hierarchy.spread import DirectForecast, multiples, over
from truecast.hierarchy.sums import Sums
from truecast.tables import QUANTILES

POINTS_AT_ONCE = 200_000


def totals_at(
    cutoff: int, means: np.ndarray, panel: Panel, settings: ForecastSettings
) -> Iterator[Columns]:
    """`means` are the published ones: of the series observed at a backtest's cutoff, or at the
    panel's end of every series, each from its own last value.
    """
    horizon, rows, is_final = means.shape[1], panel.observed_at(cutoff), cutoff == panel.common_end
    spans, groups = spans_of(settings, horizon), groups_of(panel, settings)
    settings = settings.model_copy(update={"event_effects": {}})  # sums carry no events
    if is_final:
        each = Sums.of_series(panel, np.arange(len(panel)), panel.ends, means)
        means = _from_cutoff(cutoff, means[rows], panel, rows)
    together = Sums.of_series(panel, rows, np.full(len(rows), cutoff), means)
    if spans:
        sums = each if is_final else together
        yield _columns(sums, spans, settings) | {"total_by": EACH_SERIES}
    spans = sorted({*spans, *((step, step) for step in range(1, horizon + 1))})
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
    parts = min(len(panel.y.values) // POINTS_AT_ONCE + 1, len(panel))
    quantiles = np.concatenate(
        [
            _quantiles(mean[rows], DirectForecast.of(panel.take(rows), spans, settings), by_kind)
            for rows in np.array_split(np.arange(len(panel)), parts)
        ]
    )
    rows = np.arange(len(panel)).repeat(len(spans))
    firsts, lasts = np.tile(spans, (len(panel), 1)).T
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


def _quantiles(mean: np.ndarray, direct: DirectForecast, by_kind: np.ndarray) -> np.ndarray:
    """Small biases add up over many series, so a mean far from the direct one is less sure."""
    history = direct.history
    shapes = by_kind[history.is_sparse.astype(int)]
    disagreement = np.nan_to_num(mean - direct.mean)[..., None]
    spread = np.nan_to_num(direct.sd)[..., None] * shapes
    offsets = np.sign(shapes) * np.hypot(spread, disagreement * NORMAL_QUANTILES)
    quantiles = np.maximum(np.sort(mean[..., None] + offsets), history.floor[:, None, None])
    return np.where(history.is_count[:, None, None], np.rint(quantiles), quantiles)
