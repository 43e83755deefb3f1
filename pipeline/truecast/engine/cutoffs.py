"""The dates that backtests start from."""

import math

import numpy as np

from truecast.core.panel import Panel


def reported_cutoffs(panel: Panel, horizon: int, origins: int) -> list[int]:
    """Multiples of one spacing, so that they stay put as data arrives, oldest first.

    The oldest lies a horizon back or more. A history too short for that gets cutoffs spread over
    what there is.
    """
    last, earliest = panel.common_end, int(panel.starts.min()) + 1
    spacing = max(math.ceil((horizon - 1) / max(origins - 1, 1)), 1)
    newest = (last - 1) // spacing * spacing if origins > 1 else last - horizon
    cutoffs: np.ndarray = newest - spacing * np.arange(origins)
    if cutoffs[-1] < earliest:
        oldest = max(earliest, last - max(horizon, origins))
        cutoffs = np.linspace(oldest, last - 1, origins).round() if oldest < last else cutoffs[:0]
    usable = (latest_observed(panel, int(cutoff)) for cutoff in cutoffs)
    return sorted(set(usable))


def latest_observed(panel: Panel, period: int) -> int:
    """A cutoff that falls in a gap of every series moves back to the last value before it."""
    while not len(panel.observed_at(period)):
        period -= 1
    return period


def verified_steps(panel: Panel, cutoffs: list[int], horizon: int) -> int:
    """The furthest step that some backtest reaches."""
    reaches = (panel.ends[panel.observed_at(cutoff)].max() - cutoff for cutoff in cutoffs)
    return int(min(max(reaches, default=0), horizon))
