"""A weighted average of quantiles, with the weights that did best at earlier origins."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from truecast.core.kernels import kernel
from truecast.ensemble.stacking import StackingRows
from truecast.intervals.base import independent_errors
from truecast.tables import LEVELS

MOST_ROWS = 6000
_SCORED = slice(2, -2, 2)  # the levels that stand for the rest


@dataclass(frozen=True)
class Blend:
    """Intermittent series have their own weights, and so have the first steps.

    The log of each weight has a normal prior: around the one given, and for the first and the later
    steps around that of all steps. So a few errors move the weights a little, and many far.
    """

    weights: np.ndarray  # by group and member
    first_steps: float

    @classmethod
    def learn(cls, past: StackingRows, members: np.ndarray, priors: list[float]) -> Self:
        """`members` holds quantiles by row, member and level."""
        first_steps = past.steps.max(initial=1) / 4
        rows = np.flatnonzero((past.mase_scales > 0) & (len(priors) > 1))
        rows = rows[:: len(rows) // MOST_ROWS + 1]
        groups = _groups(past, first_steps)[rows]
        logs = []
        for is_sparse in (False, True):
            shared = _fit(past, members, rows[groups // 2 == is_sparse], np.log(priors), 1.0)
            logs += [
                _fit(past, members, rows[groups == 2 * is_sparse + k], shared, 0.5) for k in (0, 1)
            ]
        return cls(np.exp(logs), first_steps)

    def __call__(self, rows: StackingRows, members: np.ndarray) -> np.ndarray:
        """The first member must have quantiles in every row. The others may have NaN."""
        if members.shape[1] == 1:
            return members[:, 0]
        return _blended(members, self.weights, _groups(rows, self.first_steps))


@kernel
def _blended(members: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """As pulls on the first member, so that members who agree give just their own value."""
    blended = members[:, 0].copy()
    for row, group in enumerate(groups):
        total = 0.0
        for k in range(members.shape[1]):
            total += weights[group, k] * np.isfinite(members[row, k, 0])
        for k in range(1, members.shape[1]):
            if np.isfinite(members[row, k, 0]):
                for level in range(members.shape[2]):
                    pull = members[row, k, level] - members[row, 0, level]
                    blended[row, level] += weights[group, k] / total * pull
    return blended


def _groups(rows: StackingRows, first_steps: float) -> np.ndarray:
    return 2 * rows.is_sparse + (rows.steps <= first_steps)


def _fit(
    past: StackingRows, members: np.ndarray, rows: np.ndarray, prior: np.ndarray, sd: float
) -> np.ndarray:
    """The most probable log weights, where the likelihood is that of the pinball loss."""
    if not len(rows):
        return prior
    errors = members[rows, :, _SCORED] - past.actuals[rows, None, None]
    errors /= past.mase_scales[rows, None, None]
    is_there, errors = np.isfinite(errors[..., 0]), np.nan_to_num(errors)
    # No row may outweigh many others, as one does after a long flat stretch.
    sizes = np.abs(errors).mean(axis=(1, 2))
    errors /= np.maximum(sizes / (10 * np.quantile(sizes, 0.75) + 1e-12), 1)[:, None, None]
    # A large series counts for more, as it does in any sum.
    scales = past.mase_scales[rows, None, None]
    errors *= (scales / np.median(scales)).clip(0.01, 100)
    evidence = independent_errors(past.series[rows], past.origins[rows], past.steps.max())

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        weights = np.exp(logs) * is_there
        weights /= weights.sum(axis=1, keepdims=True)
        blended = np.einsum("rm,rml->rl", weights, errors)
        slopes = (blended > 0) - LEVELS[_SCORED]
        losses = np.einsum("rl,rml->rm", slopes, errors)
        own = (weights * losses).sum(axis=1, keepdims=True)
        total, moves = own.sum() + 1e-9, logs - prior
        gradient = evidence * (weights * (losses - own)).sum(axis=0) / total + moves / sd**2
        return evidence * np.log(total) + moves @ moves / (2 * sd**2), gradient

    bounds = np.column_stack([prior - 6, prior + 6])
    return minimize(objective, prior, jac=True, bounds=bounds, options={"maxfun": 15}).x
