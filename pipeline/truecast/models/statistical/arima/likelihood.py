"""Maximum likelihood for a regression with ARIMA errors of a given order.

It is statsmodels', since statsforecast's optimiser can stall at its start on differenced series.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.tools import diff

from truecast.models.per_series import Fit
from truecast.models.regressors.terms import estimable
from truecast.models.statistical.base import labelled, normal_quantiles


class Orders(NamedTuple):
    p: int
    d: int
    q: int
    seasonal_p: int
    seasonal_d: int
    seasonal_q: int
    season: int

    @property
    def spent(self) -> int:
        """How many of the first values differencing takes."""
        return self.d + self.seasonal_d * self.season

    @property
    def names(self) -> list[str]:
        counts = dict(ar=self.p, ma=self.q, sar=self.seasonal_p, sma=self.seasonal_q)
        return [f"{kind}{lag + 1}" for kind, count in counts.items() for lag in range(count)]

    @property
    def estimates(self) -> dict[str, float]:
        return labelled("order", self._asdict()) | {"arma_parameters": len(self.names)}

    def differenced(self, values: pd.DataFrame | np.ndarray) -> pd.DataFrame | np.ndarray:
        return diff(values, self.d, self.seasonal_d, self.season)

    def model(self, y: np.ndarray, x: np.ndarray, differences_first: bool) -> SARIMAX:
        seasonal = self[3:] if any(self[3:6]) else (0, 0, 0, 0)
        exog = x if x.size else None
        return SARIMAX(y, exog, self[:3], seasonal, simple_differencing=differences_first)


def estimate(y: np.ndarray, x: pd.DataFrame, orders: Orders, drift: bool) -> Fit:
    """`x` runs on through the horizon."""
    n, (x, felt) = len(y), _regressors(x, len(y), orders, drift)
    # The optimiser only corrects least squares, in units that make every parameter about 1.
    effects = np.linalg.lstsq(felt, orders.differenced(y))[0]
    base = x.to_numpy() @ effects
    base += y[0] - base[0] if orders.spent else 0
    unit = max(np.sqrt(np.mean(orders.differenced(y - base[:n]) ** 2)), 1e-9 * np.ptp(y))
    basis = np.linalg.inv(np.linalg.qr(felt / np.sqrt(len(felt)), "r"))
    z, (seen, future) = (y - base[:n]) / unit, np.split(x.to_numpy() @ basis, [n])
    names = [*x.columns, *orders.names]
    fitted = orders.model(z, seen, True).fit([0] * len(names) + [1], disp=False, factr=1e10)
    # That model is the quicker, but cannot undo its differences.
    full = orders.model(z, seen, False).filter(fitted.params, cov_type="none")
    prediction = full.get_forecast(len(future), exog=future if future.size else None)
    back = block_diag(unit * basis, np.eye(len(orders.names)))
    coefficients = back @ fitted.params[:-1] + np.pad(effects, (0, len(orders.names)))
    errors = np.sqrt(np.diag(back @ fitted.cov_params()[:-1, :-1] @ back.T))
    return Fit(
        quantiles=normal_quantiles(
            base[n:] + unit * prediction.predicted_mean, unit * prediction.se_mean
        ),
        residuals=unit * full.resid[orders.spent :],
        estimates=orders.estimates
        | labelled("coef", pd.Series(coefficients, names))
        | labelled("std_error", pd.Series(errors, names))
        | {"variance": unit**2 * fitted.params[-1]},
    )


def _regressors(
    x: pd.DataFrame, length: int, orders: Orders, drift: bool
) -> tuple[pd.DataFrame, np.ndarray]:
    """Those that differencing leaves, which the intercept may not be, and their differences."""
    fixed = pd.DataFrame({"intercept": 1.0} | ({"drift": x.index} if drift else {}), x.index)
    x = pd.concat([fixed, x], axis=1)
    felt = orders.differenced(x.iloc[:length])
    names = estimable(felt)
    return x[names].astype(float), felt[names].to_numpy(float)
