"""The Engle–Granger test of a pair, and the error-correction model that follows from it."""

import numpy as np
from statsmodels.tsa.stattools import coint

from truecast.models.specialist.pairs.base import Outcome, PairModel
from truecast.models.specialist.pairs.system import System, for_each


class ErrorCorrection(PairModel):
    """In the long run, higher = intercept + slope × lower. Both move to close the gap to that."""

    def simulate(self, pair: np.ndarray, waves: np.ndarray) -> Outcome:
        lower, higher = pair.T
        statistic, pvalue, _ = coint(higher, lower)
        intercept, slope = np.polynomial.Polynomial.fit(lower, higher, 1).convert().coef

        def terms(lags: np.ndarray) -> np.ndarray:
            gap = lags[:, 0, 1] - intercept - slope * lags[:, 0, 0]
            changes = -np.diff(lags, axis=1).reshape(len(lags), -1)
            return for_each(np.column_stack([gap, changes]))

        system = System.select(pair, waves, terms, self.order)
        estimates = {
            "engle_granger_statistic": statistic,
            "engle_granger_pvalue": pvalue,
            "intercept": intercept,
            "slope": slope,
            "lower_adjustment": system.coefficients[0],
            "higher_adjustment": system.coefficients[1],
        }
        return Outcome(system.simulate(pair), system.residuals, estimates)
