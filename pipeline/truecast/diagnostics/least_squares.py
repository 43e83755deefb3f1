"""The tests that need a least-squares fit's regressors."""

import numpy as np
from scipy.linalg import orth, toeplitz
from scipy.special import chdtrc

PLAIN_LAGS, MOST_LAGS, POINTS_A_LAG = 4, 24, 5
Findings = tuple[dict[str, float], dict[str, np.ndarray]]  # named numbers, and named paths


def least_squares_tests(
    residuals: np.ndarray, regressors: np.ndarray, season: int, has_own_lags: bool
) -> Findings:
    """The regressors include an intercept. Lags of the series itself invalidate Durbin–Watson."""
    basis = orth(regressors / np.linalg.norm(regressors, axis=0).clip(1e-300), rcond=1e-10)
    degrees, squares = len(residuals) - basis.shape[1], residuals @ residuals
    if degrees < 2 or squares == 0:
        return {}, {}
    numbers = {} if has_own_lags else {"durbin_watson": (np.diff(residuals) ** 2).sum() / squares}
    if lags := min(max(season, PLAIN_LAGS), MOST_LAGS, degrees // POINTS_A_LAG):
        statistic = _breusch_godfrey(residuals, basis, lags)
        numbers |= {
            "breusch_godfrey": statistic,
            "breusch_godfrey_lags": lags,
            "breusch_godfrey_pvalue": chdtrc(lags, statistic),
        }
    # In closed form, where statsmodels fits again without each row in turn.
    leverage = (basis**2).sum(axis=1)
    free = np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)  # else the row has its own term
    variance_without = (squares - residuals**2 / free) / (degrees - 1)
    studentized = residuals / np.sqrt(variance_without.clip(1e-30 * squares) * free)
    return numbers, {"leverage": leverage, "studentized_residual": studentized}


def _breusch_godfrey(residuals: np.ndarray, basis: np.ndarray, lags: int) -> float:
    """n R² of the residuals on the regressors and on their own lags, which start from zeros."""
    lagged = toeplitz(residuals, np.zeros(lags + 1))[:, 1:]
    explained = residuals @ orth(np.hstack([basis, lagged / residuals.std()]))
    return len(residuals) * (explained @ explained) / (residuals @ residuals)
