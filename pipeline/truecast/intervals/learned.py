"""Intervals from a regression of past errors on the ensemble's features, through MAPIE.

The errors are in units of each forecast's spread, so that all series can share one regression.
"""

import logging
from abc import abstractmethod

import numpy as np
from lightgbm import LGBMRegressor
from mapie.regression import ConformalizedQuantileRegressor, TimeSeriesRegressor
from mapie.subsample import BlockBootstrap
from sklearn.linear_model import Ridge

from truecast.core.distribution import spread_of
from truecast.intervals.base import COVERAGES, Uncalibrated
from truecast.intervals.conformal import SplitConformal
from truecast.models.forecast import Forecast
from truecast.tables import LEVELS, MEDIAN

FEWEST_ROWS, MOST_ROWS = 200, 10_000

# MAPIE tells the root logger of every crossing, and the bounds are sorted here anyway.
logging.getLogger().addFilter(lambda record: "ill-sorted" not in str(record.msg))


class _Regressed(SplitConformal):
    """With too few errors for a regression, it is split conformal."""

    def __init__(self, past: Uncalibrated) -> None:
        super().__init__(past)
        past = past.take(past.is_informative)
        self.is_fitted = len(past) >= FEWEST_ROWS
        if self.is_fitted:
            chosen = np.random.default_rng(0).permutation(len(past))[:MOST_ROWS]
            past = past.take(chosen[np.argsort(past.origins[chosen], kind="stable")])
            errors = (past.actuals - past.medians) / spread_of(past.quantiles)
            self.fit(past, np.arcsinh(errors))  # tamed, and in the same order

    def quantiles(self, forecasts: Uncalibrated, sources: list[Forecast]) -> np.ndarray:
        if not self.is_fitted:
            return super().quantiles(forecasts, sources)
        lower, upper = np.sinh(self.bounds(forecasts.features))
        offsets = np.column_stack(
            [lower.clip(max=0), np.zeros(len(forecasts)), upper.clip(0)[:, ::-1]]
        )
        return (
            forecasts.medians[:, None] + np.sort(offsets) * spread_of(forecasts.quantiles)[:, None]
        )

    @abstractmethod
    def fit(self, past: Uncalibrated, errors: np.ndarray) -> None: ...

    @abstractmethod
    def bounds(self, features: np.ndarray) -> np.ndarray:
        """Lower and upper bounds, by row and interval."""


class ConformalizedQuantileRegression(_Regressed):
    def fit(self, past: Uncalibrated, errors: np.ndarray) -> None:
        trains = np.arange(len(past)) < len(past) // 2  # the later half calibrates
        trees = [_quantile_trees(q).fit(past.features[trains], errors[trains]) for q in LEVELS]
        self.regressors = [
            ConformalizedQuantileRegressor(
                [trees[k], trees[-1 - k], trees[MEDIAN]], round(coverage, 2), prefit=True
            ).conformalize(past.features[~trains], errors[~trains])
            for k, coverage in enumerate(COVERAGES)
        ]

    def bounds(self, features: np.ndarray) -> np.ndarray:
        intervals = [each.predict_interval(features)[1] for each in self.regressors]
        return np.concatenate(intervals, axis=2).swapaxes(0, 1)


class EnbPI(_Regressed):
    """Xu and Xie's ensemble batch prediction intervals, on blocks of consecutive origins."""

    def fit(self, past: Uncalibrated, errors: np.ndarray) -> None:
        blocks = BlockBootstrap(n_resamplings=20, n_blocks=10, overlapping=False, random_state=0)
        self.regressor = TimeSeriesRegressor(
            Ridge(alpha=len(past)), method="enbpi", cv=blocks, agg_function="mean"
        ).fit(past.features, errors)

    def bounds(self, features: np.ndarray) -> np.ndarray:
        _, intervals = self.regressor.predict(features, confidence_level=COVERAGES.round(2))
        return intervals.swapaxes(0, 1)


def _quantile_trees(level: float) -> LGBMRegressor:
    return LGBMRegressor(
        objective="quantile",
        alpha=level,
        n_estimators=40,
        num_leaves=8,
        min_child_samples=50,
        max_bin=31,
        n_jobs=1,
        deterministic=True,
        verbose=-1,
    )
