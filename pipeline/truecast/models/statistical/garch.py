"""Noise whose size clusters in time, by the arch package."""

from typing import Any

import numpy as np
from arch.univariate import GARCH, StudentsT, ZeroMean
from pydantic import Field, NonNegativeInt, PositiveInt

from truecast.models.per_series import Fit, Series
from truecast.models.simulation import PATHS, quantiles_of, uniforms
from truecast.models.statistical.base import Method, certain, labelled, require
from truecast.models.statistical.differencing import Stationary


class Garch(Method):
    """Residuals are divided by their volatility, which leaves what ought to be white noise."""

    p: PositiveInt = 1  # lags of the squared shock
    q: NonNegativeInt = 1  # lags of the variance
    differences: int | None = Field(None, ge=0, le=1)

    def fit_scaled(self, series: Series) -> Fit:
        require(series, 2 * (self.p + self.q + 3))
        stationary = Stationary.of(series, self.differences)
        centre, unit = stationary.z.mean(), stationary.z.std()
        if unit <= 1e-9 * np.abs(series.y).max():
            return certain(stationary.restore(np.full(series.horizon, centre)))
        # The mean is held fixed: on tied values, the optimiser can carry it far away.
        model: Any = ZeroMean(
            (stationary.z - centre) / unit,
            volatility=GARCH(p=self.p, q=self.q),
            distribution=StudentsT(),
            rescale=False,
        )
        fitted = model.fit(disp="off", show_warning=False)
        if fitted.convergence_flag:
            raise ValueError(f"the fit did not converge: {fitted.optimization_result.message}")
        named = fitted.params.copy()
        shocks = model.distribution.ppf(uniforms(series.horizon).T, [named["nu"]])
        prediction = fitted.forecast(
            horizon=series.horizon, method="simulation", simulations=PATHS, rng=lambda _: shocks
        )
        named["mu"], named["omega"] = centre, unit**2 * named["omega"]
        paths = stationary.restore(centre + unit * prediction.simulations.residuals[-1].T)
        return Fit(
            quantiles=quantiles_of(paths),
            mean=paths.mean(axis=1),
            residuals=fitted.std_resid,
            estimates=labelled("coef", named) | {"differences": stationary.differences},
            components={"volatility": unit * fitted.conditional_volatility},
        )
