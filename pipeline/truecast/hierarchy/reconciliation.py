"""Reconciliation: the means of the series move toward their groups' own forecasts.

Every method is generalised least squares with a diagonal covariance, as in Wickramasuriya,
Athanasopoulos and Hyndman's MinT. They differ in the variances. Arrays are by row and step.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from truecast.engine.parallel import in_threads

DEFAULT = "mint_variance"


def reconcile(
    members: csr_array,
    means: np.ndarray,
    variances: np.ndarray,
    group_means: np.ndarray,
    group_variances: np.ndarray,
) -> np.ndarray:
    """The series' new means. One with no variance stays, and a group with NaN has no say.

    Conjugate gradients need only the sparse summing matrix, and solve all the steps at once.
    """
    gaps, diagonal = group_means - members @ means, members @ variances + group_variances
    has_say = np.isfinite(gaps) & (diagonal > 0)
    units = has_say / np.sqrt(np.where(has_say, diagonal, 1))
    gaps, own = (np.where(has_say, x, 0) for x in (gaps, group_variances))

    def moves(pulls: np.ndarray) -> np.ndarray:
        return variances * (members.T @ (units * pulls.reshape(gaps.shape)))

    def closed(pulls: np.ndarray) -> np.ndarray:
        return units * (members @ moves(pulls) + own * units * pulls.reshape(gaps.shape))

    system = LinearOperator((gaps.size, gaps.size), closed, dtype=float)
    return means + moves(cg(system, (units * gaps).ravel(), rtol=1e-7, maxiter=200)[0])


def by_each_method(
    members: csr_array,
    means: np.ndarray,
    variances: np.ndarray,
    group_means: np.ndarray,
    group_variances: np.ndarray,
    is_top: np.ndarray,
) -> dict[str, np.ndarray]:
    """`is_top` marks the groups of the coarsest grouping."""
    proportions, certain = np.abs(means) * (variances > 0), np.where(is_top, 0, np.nan)[:, None]
    weights = {
        "mint_structural": (variances, members @ variances),
        DEFAULT: (variances, group_variances),
        "top_down": (proportions, certain),
    }
    with in_threads() as each:
        found = each(lambda w: reconcile(members, means, w[0], group_means, w[1]), weights.values())
        return dict(zip(weights, found, strict=True)) | {"bottom_up": means}
