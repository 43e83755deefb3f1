"""One series under the structural model, with all that can be integrated out exactly.

    y = level + drift × t + seasonal waves + known covariates + noise

The level walks at random along a damped slope. A Kalman filter integrates out both, and then
the coefficients go by Bayesian regression. Their variances are one overall scale times ratios
from a small grid, so what is left is a quadratic in the group's mean coefficients at each point.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from truecast.core.kernels import kernel
from truecast.models.per_series import Series
from truecast.models.regressors.seasonal import known_columns, waves

# The grid, in units of the overall scale. The level's share of it leaves the rest to the noise.
LEVEL_SHARES = (0.003, 0.03, 0.12, 0.35, 0.7, 0.98)
SLOPE_VARIANCES = (0.0, 0.002, 0.05)
SEASON_SDS = (0.02, 0.15, 0.6, 3.0)  # how far a series' waves stray from its group's
DAMPING, DRIFT_SD, COVARIATE_SD = 0.9, 0.1, 2.0
HARMONICS = (6, 3)  # of the shortest cycle and the next
FEWEST_POINTS, MOST_CYCLES = 120, 6  # the waves are fixed, so they are fitted to recent cycles only


@dataclass(frozen=True)
class Structure:
    """Arrays go by point of the grid. With `w = [-group's means, 1]`, the misfit is w'Mw."""

    count: int  # of the values that the likelihood is of
    misfits: np.ndarray  # M
    log_determinants: np.ndarray
    centres: np.ndarray  # by step: the forecast is `centres @ w`
    variances: np.ndarray  # by step
    last: float  # y is measured from its last value
    unit: float

    @classmethod
    def of(cls, series: Series) -> Structure:
        """Of a series that is on its working scale."""
        cycles = series.calendar.cycles[: len(HARMONICS)]
        y = series.y[-max(FEWEST_POINTS, round(MOST_CYCLES * max(cycles, default=1))) :]
        n, length = len(y), len(y) + series.horizon
        periods, unit = series.periods[-length:], _unit(y, series.is_log)
        seasons = map(partial(waves, periods), cycles, HARMONICS, strict=False)
        pooled = np.column_stack([np.arange(length), *seasons])
        known = known_columns(series)[-length:]
        # The target's future is zero here, so its column's errors there are minus its forecast.
        target = np.pad((y - y[-1]) / unit, (0, series.horizon))
        columns = np.column_stack([pooled, known, target])
        runs = [_filter(columns, n, *each) for each in product(LEVEL_SHARES, SLOPE_VARIANCES)]
        errors, variances = (np.array(part)[:, None] for part in zip(*runs, strict=True))

        sds = np.array(
            [
                [DRIFT_SD, *[sd] * (pooled.shape[1] - 1), *[COVARIATE_SD] * known.shape[1]]
                for sd in SEASON_SDS
            ]
        )[:, None]
        whitened = errors[..., 1:n, :] / np.sqrt(variances[..., 1:n, None])
        gram = whitened.mT @ whitened
        precision = gram[..., :-1, :-1] + np.eye(sds.shape[-1]) / sds**2
        covariance = np.linalg.inv(precision)
        pulls, ahead = covariance @ gram[..., :-1, :], errors[..., n:, :-1]
        kept = [*range(pooled.shape[1]), -1]  # a covariate's effect has a prior mean of zero
        parts = (
            (gram - gram[..., :-1] @ pulls)[..., kept, :][..., kept],
            np.log(variances[..., 1:n]).sum(-1) + np.linalg.slogdet(precision * sds**2)[1],
            (ahead @ pulls - errors[..., n:, :])[..., kept],
            variances[..., n:] + np.sum(ahead @ covariance * ahead, axis=-1),
        )
        misfits, determinants, centres, spreads = (p.reshape(-1, *p.shape[2:]) for p in parts)
        return cls(n - 1, misfits, determinants, centres, spreads, y[-1], unit)


def _unit(y: np.ndarray, is_log: bool) -> float:
    """A typical change, which makes series comparable. A tenth of the level counts as one more."""
    changes = np.abs(np.diff(y))
    guess = (0.1 if is_log else 0.1 * abs(y[-1])) if len(y) < 6 else 0.0
    return (changes.sum() + guess) / len(y) or 1e-100


@kernel
def _filter(
    columns: np.ndarray, seen: int, level_share: float, slope_variance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's forecast errors and their variances. The first row only places the level."""
    errors, variances = np.zeros(columns.shape), np.ones(len(columns))
    level, slope, noise = columns[0].copy(), np.zeros(columns.shape[1]), 1 - level_share
    of_level, of_both, of_slope = noise, 0.0, slope_variance / (1 - DAMPING**2)
    for t in range(1, len(columns)):
        of_level += 2 * of_both + of_slope + level_share
        of_both, of_slope = DAMPING * (of_both + of_slope), DAMPING**2 * of_slope + slope_variance
        variances[t] = of_level + noise
        weight = 1 / variances[t] if t < seen else 0.0
        for j in range(len(level)):
            errors[t, j] = columns[t, j] - level[j] - slope[j]
            level[j] += slope[j] + of_level * weight * errors[t, j]
            slope[j] = DAMPING * slope[j] + of_both * weight * errors[t, j]
        of_slope -= of_both**2 * weight
        of_level, of_both = of_level * (1 - of_level * weight), of_both * (1 - of_level * weight)
    return errors, variances
