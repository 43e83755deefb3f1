"""Several cycles at once, by STL decomposition or by trigonometric smoothing."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
from statsforecast.models import MSTL, AutoETS, AutoTBATS

from truecast.models.per_series import Fit, Series
from truecast.models.regressors.periods import Periods, periods_of
from truecast.models.statistical.base import Method, labelled, require
from truecast.models.statistical.nixtla import WIDTHS, quantiles_of

SHORTEST = 7  # for statsforecast's ETS


class Cycles(Method):
    """Without any cycle, what is left of either method is exponential smoothing."""

    periods: Periods = None

    def fit_scaled(self, series: Series) -> Fit:
        require(series, SHORTEST)
        periods = sorted({round(period) for period in periods_of(series, self.periods)})
        if not periods:
            ets = AutoETS(model="AZN")
            result = ets.forecast(series.y, series.horizon, level=WIDTHS, fitted=True)
            return Fit(quantiles_of(result), residuals=series.y - result["fitted"])
        fit = self.fit_cycles(series, periods)
        named = labelled("period", dict(enumerate(periods, 1)))
        return replace(fit, estimates=fit.estimates | named)

    @abstractmethod
    def fit_cycles(self, series: Series, periods: list[int]) -> Fit: ...


class Mstl(Cycles):
    def fit_cycles(self, series: Series, periods: list[int]) -> Fit:
        model = MSTL(periods, AutoETS(model="AZN")).fit(series.y)
        seasons = model.model_.filter(like="seasonal").to_numpy().T
        return Fit(
            quantiles=quantiles_of(model.predict(series.horizon, level=WIDTHS)),
            residuals=series.y - model.predict_in_sample()["fitted"],
            components={name: model.model_[name].to_numpy() for name in ("trend", "remainder")}
            | labelled("season", dict(zip(periods, seasons, strict=True))),
        )


class Tbats(Cycles):
    """The log check stands in for a search over Box–Cox powers, at half the cost."""

    arma_errors: bool = True

    def fit_cycles(self, series: Series, periods: list[int]) -> Fit:
        model = AutoTBATS(periods, use_boxcox=False, use_arma_errors=self.arma_errors).fit(series.y)
        fitted = model.model_
        return Fit(
            quantiles=quantiles_of(model.predict(series.horizon, level=WIDTHS)),
            residuals=np.ravel(fitted["errors"]),
            estimates=labelled("harmonics", dict(zip(periods, fitted["k_vector"], strict=True)))
            | {"arma_parameters": fitted["p"] + fitted["q"]},
        )
