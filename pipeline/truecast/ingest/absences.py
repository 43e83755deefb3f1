"""What a date without a row means: nothing was sold, or nothing is known."""

from typing import Literal

import numpy as np
import pandas as pd

from truecast.core.errors import InputError
from truecast.core.panel import Ragged
from truecast.ingest import vocabulary

Meaning = Literal["zero", "unknown"]
_SAMPLE_VALUES = 2_000_000


def meaning_of_absence(
    y: Ragged, share: float, names: list[str], is_log: bool
) -> tuple[Meaning, str]:
    """The meaning, and the evidence for it. `share` of all periods have no row."""
    y = y.take(np.arange(0, len(y), len(y.values) // _SAMPLE_VALUES + 1))
    gaps = np.isnan(y.values)
    values = y.values[~gaps]
    are_counts = (values == values.round()).all()
    if is_log:
        return "zero", "the rows are transactions"
    if _mixes_frequencies(y):
        raise InputError(
            "Some series have a value only every few periods, like clockwork, as quarterly ones "
            "among monthly ones do. Put each frequency in a file of its own, gather them with "
            "--freq and --combine, or say what the other periods mean with --absent."
        )
    if np.mean(values == 0) > 0.005:
        return "unknown", "zeros are written out elsewhere"
    if np.mean(values < 0) > 0.1:
        return "unknown", "the values go well below zero"
    if are_counts and np.mean(values == 1) > 0.1 and share > 0.02 and gaps.sum() > 2:
        return "zero", "the values are small counts, and none is written as zero"
    if share <= 0.05 or gaps.sum() <= 2:
        return "unknown", "they are few"
    are_sales = all(map(vocabulary.is_sales, names))
    changes = abs(np.diff(values)) / np.maximum(abs(values[1:]), abs(values[:-1])).clip(1e-300)
    if np.median(changes) < 0.15 and not (are_sales and share > 0.3):
        return "unknown", "the values move steadily, far from zero"
    outages = np.sum(gaps[1:] & ~gaps[:-1])
    if gaps.sum() / outages > 3 / (1 - gaps.mean()):  # three times as long as by chance
        return "unknown", "they come in long runs, as outages do"
    if are_sales and share > 0.3 and np.median(changes) >= 0.15:
        return "zero", "the values are scattered sales, and none is written as zero"
    raise InputError(
        f"{share:.0%} of the dates have no row, and the values do not show what that means. "
        "Say --absent zero if nothing happened on them, as in a sales log, or --absent unknown "
        "if nothing was recorded, as in a sensor feed."
    )


def _mixes_frequencies(y: Ragged) -> bool:
    positions = np.flatnonzero(~np.isnan(y.values))
    series = np.searchsorted(y.offsets, positions, "right")
    within = series[1:] == series[:-1]
    steps = pd.Series(np.diff(positions)[within]).groupby(series[1:][within])
    least, most = steps.min(), steps.max()
    return bool(((steps.size() >= 10) & (least > 1) & (most < 1.15 * least)).any())
