"""ARIMA of a given or a chosen order, as the errors of a regression on the known covariates."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt
from statsforecast.models import AutoARIMA

from truecast.models.per_series import Fit, Series
from truecast.models.regressors import terms
from truecast.models.regressors.periods import Periods, periods_of
from truecast.models.statistical.arima.likelihood import Orders, estimate
from truecast.models.statistical.base import Method, labelled, require
from truecast.models.statistical.nixtla import WIDTHS, quantiles_of

Order = tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]

NO_ORDER = (0, 0, 0)
LONGEST_SEASON = 60  # the state grows with the season: past this, Fourier terms stand in


class Arima(Method):
    order: Order | None = None  # chosen by AICc if not given, with the seasonal order and drift
    seasonal_order: Order = NO_ORDER
    drift: bool = False
    lags: NonNegativeInt = 0
    search: dict[str, Any] = Field({})  # for statsforecast's AutoARIMA

    def model_post_init(self, _: Any) -> None:
        AutoARIMA(**self.search)  # refuses what it does not know

    def fit_scaled(self, series: Series) -> Fit:
        season, waves = self.seasonality(series)
        x = terms.known_terms(series, self.lags).join(waves).dropna()
        y = series.y[x.index[0] :]
        if self.order:
            require(series, x.index[0] + sum(self.order) + 3)
            has_season = season > 1 and len(y) >= season * (self.seasonal_order[1] + 1)
            seasonal_order = self.seasonal_order if has_season else NO_ORDER
            return estimate(y, x, Orders(*self.order, *seasonal_order, season), self.drift)
        # With None, a long series or season is searched by sums of squares, as in R's auto.arima.
        options: dict[str, Any] = {"season_length": season, "approximation": None} | self.search
        # Searching on what least squares leaves is many times quicker than with every term free.
        search = AutoARIMA(**options).fit(_unexplained(y, x))
        found = search.model_
        p, q, seasonal_p, seasonal_q, season, d, seasonal_d = found["arma"]
        orders = Orders(p, d, q, seasonal_p, seasonal_d, seasonal_q, season)
        if not x.columns.empty:
            return estimate(y, x, orders, "drift" in found["coef"])
        result = search.predict(series.horizon, level=WIDTHS)
        return Fit(
            quantiles=quantiles_of(result),
            mean=np.asarray(result["mean"]),
            residuals=found["residuals"][orders.spent :],
            estimates=orders.estimates
            | labelled("coef", found["coef"])
            | {"variance": found["sigma2"]},
        )

    def seasonality(self, series: Series) -> tuple[int, pd.DataFrame]:
        """The season that the recurrence takes, and Fourier terms for what it does not."""
        if series.season <= LONGEST_SEASON:
            return series.season, terms.fourier_terms(series, {})
        is_seasonal = not self.order or any(self.seasonal_order)
        periods = periods_of(series, [series.season] if is_seasonal else [])
        return 1, terms.fourier_terms(series, terms.harmonics_of(periods))


class DynamicRegression(Arima):
    """Every cycle is in Fourier terms, so the errors need no season."""

    periods: Periods = None
    harmonics: terms.Harmonics = None

    def seasonality(self, series: Series) -> tuple[int, pd.DataFrame]:
        harmonics = terms.harmonics_of(periods_of(series, self.periods), self.harmonics)
        season = series.season if any(self.seasonal_order) else 1
        return season, terms.fourier_terms(series, harmonics)


def _unexplained(y: np.ndarray, x: pd.DataFrame) -> np.ndarray:
    """`y` less the terms' effects, which are measured on changes lest a trend pass for one."""
    if x.columns.empty:
        return y
    seen = x.iloc[: len(y)]
    changes = seen.diff().iloc[1:]
    names = terms.estimable(changes - changes.mean())
    effects = np.linalg.lstsq(changes[names] - changes[names].mean(), np.diff(y))[0]
    return y - seen[names].to_numpy() @ effects
