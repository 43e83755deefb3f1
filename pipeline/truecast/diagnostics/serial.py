"""What any model's residuals show: bias, shape and autocorrelation, for all series at once."""

import numpy as np
from scipy.special import chdtrc

from truecast.core.kernels import dot, kernel
from truecast.core.panel import Ragged

FEWEST = 8
PLAIN_LAGS, MOST_LAGS, FEWEST_DEGREES = 10, 60, 3


def serial_tests(residuals: Ragged, season: int, parameters: np.ndarray) -> dict[str, np.ndarray]:
    """`parameters` counts each fit's ARMA coefficients, which cost Ljung–Box a degree each."""
    is_given = np.isfinite(residuals.values)

    def total(values: np.ndarray) -> np.ndarray:
        return residuals.with_values(np.where(is_given, values, 0.0)).reduce(np.add)

    count = total(np.ones(len(is_given)))
    n = np.where(count >= FEWEST, count, np.nan)
    mean = total(residuals.values) / n
    centred = np.where(is_given, residuals.values - residuals.spread(mean), 0.0)
    variance = total(centred**2) / n
    spread = np.where(variance > 0, variance, np.nan)
    lags = _lags(count, season, parameters)
    acf = _autocorrelations(centred, residuals.offsets, lags)
    return {
        "residuals": count,
        "residual_mean": mean,
        "residual_sd": np.sqrt(variance),
        "skew": total(centred**3) / n / spread**1.5,
        "excess_kurtosis": total(centred**4) / n / spread**2 - 3,
        **{f"acf:{lag}": column for lag, column in enumerate(acf.T, 1)},
        **_ljung_box(acf, count, lags, parameters),
    }


def _lags(count: np.ndarray, season: int, parameters: np.ndarray) -> np.ndarray:
    """Hyndman's rule: two seasons or else ten, within a fifth of the residuals."""
    usual = np.minimum(min(2 * season, MOST_LAGS) if season > 1 else PLAIN_LAGS, count // 5)
    lags = np.minimum(np.maximum(usual, parameters + FEWEST_DEGREES), count // 2)
    return np.where(count >= FEWEST, lags, 0).astype(np.int64)


def _ljung_box(
    acf: np.ndarray, n: np.ndarray, lags: np.ndarray, parameters: np.ndarray
) -> dict[str, np.ndarray]:
    pairs = np.maximum(n[:, None] - np.arange(1, acf.shape[1] + 1), 1)
    statistic, degrees = n * (n + 2) * np.nansum(acf**2 / pairs, axis=1), lags - parameters
    is_valid = (degrees > 0) & np.isfinite(acf).any(axis=1)
    results = {
        "ljung_box": statistic,
        "ljung_box_lags": lags,
        "ljung_box_df": degrees,
        "ljung_box_pvalue": chdtrc(degrees, statistic),
    }
    return {name: np.where(is_valid, values, np.nan) for name, values in results.items()}


@kernel
def _autocorrelations(centred: np.ndarray, offsets: np.ndarray, lags: np.ndarray) -> np.ndarray:
    acf = np.full((len(lags), lags.max()), np.nan)
    for row in range(len(lags)):
        e = centred[offsets[row] : offsets[row + 1]]
        squares = dot(e, e)
        for lag in range(1, lags[row] + 1):
            acf[row, lag - 1] = dot(e[lag:], e[:-lag]) / squares
    return acf
