"""How the data differs from what the previous run read."""

import numpy as np
import pandas as pd

from truecast.core.panel import Panel
from truecast.quality.profiling.alignment import Alignment
from truecast.quality.profiling.blocks import Columns, measure
from truecast.quality.profiling.rows import at, row_medians


def changes_since(pair: Alignment, max_revision: float) -> pd.DataFrame:
    """A row for each series of the previous run."""
    first, latest = pair.first, pair.published_end

    def measure_changes(rows: np.ndarray, old: np.ndarray) -> Columns:
        ends, is_present = pair.earlier.ends[rows], pair.matches[rows] >= 0
        periods, new = pair.beside(rows, old)
        # An export may be a moving window, and its latest period is often provisional.
        is_settled = (periods >= first) & ((periods < latest) | np.isnan(new)) & ~np.isnan(old)
        is_same = np.abs(new - old) <= max_revision * np.abs(old)
        is_rewritten = is_settled & ~is_same & is_present[:, None]
        where = is_rewritten.argmax(axis=1)
        scale = row_medians(np.where(is_settled & (old != 0), np.abs(new / old), np.nan))
        has_vanished = ~is_present & (periods[:, -1] >= min(first, latest))
        return {
            "last_ds": ends,
            "found_id": np.where(has_vanished, None, pair.earlier.ids[rows]),
            "rewritten": is_rewritten.sum(axis=1),
            "rewritten_ds": ends + where + 1 - old.shape[1],
            "was": at(old, where),
            "now": at(new, where),
            "rescaled_by": scale,
            "unit_change": np.where(scale > 0, np.maximum(scale, 1 / scale), 1),
        }

    return measure(pair.earlier, measure_changes)


def unit_factors(earlier: Panel, panel: Panel) -> pd.Series:
    """New over old, by id, for the series whose whole history is on another scale."""
    factors = changes_since(Alignment.of(earlier, panel), 0).set_index("unique_id").rescaled_by
    return factors[(factors > 0) & ~np.isclose(factors, 1, rtol=1e-3)]


def volume_change(pair: Alignment) -> dict[str, float]:
    """The values then and now, and how many of them are on new dates."""
    panel = pair.panel
    before, now = pair.earlier.y.count, panel.y.count
    appended = np.clip(panel.ends - pair.published_end, 0, panel.y.lengths).sum()
    return {"values_before": before, "values_now": now, "appended": appended}
