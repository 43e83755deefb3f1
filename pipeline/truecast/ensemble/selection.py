"""Whether a single member has been clearly better than the combination in a tier."""

from dataclasses import dataclass, replace

import numpy as np

from truecast.ensemble.spec import ENSEMBLE
from truecast.ensemble.stacking import StackingRows

MARGIN = 0.05  # of the combination's error
STANDARD_ERRORS = 3.0
FEWEST_BLOCKS = 6


@dataclass(frozen=True)
class Choice:
    model: str
    reason: str


NO_EVIDENCE = Choice(ENSEMBLE, "too few earlier outcomes to prefer a single model")


def choose(past: StackingRows, members: tuple[str, ...]) -> dict[str, Choice]:
    """By tier, from the combination's quantiles on rows that it did not train on."""
    is_scaled = past.mase_scales > 0
    tiers = sorted(set(past.tiers[is_scaled].tolist()))
    return {tier: _choose(past, is_scaled & (past.tiers == tier), members) for tier in tiers}


def apply_choices(
    rows: StackingRows, choices: dict[str, Choice], members: tuple[str, ...]
) -> StackingRows:
    """With quantiles moved to the chosen member's median in the tiers that have one."""
    quantiles = rows.quantiles
    for tier, choice in choices.items():
        if choice.model != ENSEMBLE:
            shift = rows.members[:, members.index(choice.model)] - rows.medians
            quantiles = quantiles + (shift * (rows.tiers == tier))[:, None]
    return replace(rows, quantiles=quantiles)


def _choose(past: StackingRows, rows: np.ndarray, members: tuple[str, ...]) -> Choice:
    medians = np.column_stack([past.medians[rows], past.members[rows]])
    medians = np.maximum(medians, past.floors[rows, None])
    errors = np.abs(medians - past.actuals[rows, None]) / past.mase_scales[rows, None]
    # Forecasts of one series from origins within a horizon of each other count as one time block.
    stretches = (past.origins[rows] // past.steps.max()).astype(np.uint64)
    blocks = np.unique(past.series[rows] + stretches, return_inverse=True)[1]
    totals = np.array([np.bincount(blocks, column) for column in errors.T])
    if totals.shape[1] < FEWEST_BLOCKS or not totals[0].any():
        return NO_EVIDENCE
    best = totals[1:].sum(axis=1).argmin()
    gains = totals[0] - totals[1 + best]
    share = gains.sum() / totals[0].sum()
    evidence = (
        f"the error of {members[best]} was {abs(share):.1%} {'below' if share > 0 else 'above'} "
        f"the combination's over {rows.sum():,} earlier forecasts"
    )
    is_clear = gains.mean() > STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
    if share > MARGIN and is_clear:
        return Choice(members[best], evidence)
    return Choice(ENSEMBLE, f"no member was clearly better: {evidence}")
