"""What a delivery lacks of the one that is published."""

from functools import partial

import numpy as np
import pandas as pd

from truecast.core.panel import Panel
from truecast.quality.profiling.alignment import Alignment
from truecast.quality.profiling.blocks import Columns, measure


def latest_date(pair: Alignment) -> dict[str, object]:
    """How far the delivery, or most of its series, end before they did."""
    end, was = pair.last, pair.published_end
    # A few fresh rows do not make an old file a new one.
    is_current = (pair.matches >= 0) & (pair.periods(pair.earlier.ends) == was)
    if end >= was and is_current.any():
        end = int(np.quantile(pair.panel.ends[pair.matches[is_current]], 0.5, method="higher"))
    last_ds, published_ds = pair.panel.calendar.labels(np.array([end, was]))
    return {"periods_earlier": was - end, "last_ds": last_ds, "published_ds": published_ds}


def count_losses(are_sums: bool, pair: Alignment) -> pd.DataFrame:
    """A row for each series that has lost something or is gone, and one for all the others."""
    counts = measure(pair.earlier, partial(_count_losses, pair, are_sums))
    is_intact = (counts.missing + counts.emptied == 0) & (pair.matches >= 0)
    return counts.groupby(counts.unique_id.mask(is_intact, "")).sum(numeric_only=True).reset_index()


def lost_values(pair: Alignment, counts: pd.DataFrame) -> dict[str, object]:
    """The share of the published values that the delivery should still hold, and does not."""
    is_retired = (pair.matches < 0) & (_had_stopped(pair.earlier) | _is_renamed(pair))
    counts = counts[~counts.unique_id.isin(pair.earlier.ids[is_retired])]
    total = counts.sum(numeric_only=True)
    # Where an absent row means zero, a loss leaves zeros, which are few among all of sparse data.
    share = max(total.missing / max(total.due, 1), total.emptied / max(total.due_nonzero, 1))
    lost = np.maximum(counts.missing, counts.emptied)
    return {
        "lost_share": share,
        "lost_percent": f"{share:.0%}",
        "lossy_series": f"{(lost > 0).sum():,} of {len(pair.earlier):,}",
        "worst_series": ", ".join(counts.unique_id[lost[lost > 0].nlargest(3).index]),
    }


def _count_losses(pair: Alignment, are_sums: bool, rows: np.ndarray, old: np.ndarray) -> Columns:
    periods, new = pair.beside(rows, old)
    matches, end = pair.matches[rows], pair.last
    # A moving window drops as many old periods as it gains new ones.
    moved_start = pair.periods(pair.earlier.starts[rows]) + end - pair.published_end
    start = np.minimum(moved_start, np.where(matches < 0, pair.first, pair.panel.starts[matches]))
    is_due = ~np.isnan(old) & (periods >= start[:, None]) & (periods <= end)
    is_due_nonzero = is_due & (old != 0)
    # A sum that has lost some of its rows is still there, but smaller.
    kept = np.minimum(np.abs(new / old), 1) if are_sums else np.sign(np.abs(new))
    return {
        "due": is_due.sum(axis=1),
        "missing": (is_due & np.isnan(new)).sum(axis=1),
        "due_nonzero": is_due_nonzero.sum(axis=1),
        "emptied": (1 - np.fmax(kept, 0)).sum(axis=1, where=is_due_nonzero),
    }


def _had_stopped(panel: Panel) -> np.ndarray:
    return panel.ends < panel.ends.max() - panel.calendar.default_horizon


def _is_renamed(pair: Alignment) -> np.ndarray:
    """Whether a series is gone, and a new one has its history."""
    gone = np.flatnonzero(pair.matches < 0)
    added = np.flatnonzero(~np.isin(np.arange(len(pair.panel)), pair.matches))
    old, new = pair.earlier.take(gone), pair.panel.take(added)

    def checksums(panel: Panel, periods: np.ndarray) -> np.ndarray:
        weights = np.sin(periods) * ((periods >= pair.first) & (periods < pair.published_end))
        terms = panel.y.with_values(np.nan_to_num(panel.y.values) * weights)
        return terms.reduce(np.add).astype(np.float32)  # coarser than the sum's rounding

    is_renamed = np.zeros(len(pair.earlier), bool)
    is_renamed[gone] = np.isin(
        checksums(old, pair.periods(old.periods)), checksums(new, new.periods)
    )
    return is_renamed
