"""ARIMA of a given or a chosen order, as the errors of a regression on the known covariates."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt
from statsforecast.models import ARIMA, AutoARIMA
from statsmodels.tsa.statespace.tools import diff

from truecast.models.per_series import Fit, Series
from truecast.models.statistical.nixtla import WIDTHS, quantiles_of
from truecast.models.statistical.parts import terms
from truecast.models.statistical.parts.method import Method, labelled, require
from truecast.models.statistical.parts.periods import Periods, periods_of

Order = tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]

NO_ORDER = (0, 0, 0)
LONGEST_SEASON = 60  # the state grows with the season: past this, Fourier terms stand in
_ORDERS = ("p", "q", "seasonal_p", "seasonal_q", "season", "d", "seasonal_d")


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
        x = terms.known_terms(series, self.lags).join(waves).iloc[self.lags :]
        y = series.y[self.lags :]
        if self.order:
            require(series, self.lags + sum(self.order) + 3)
            has_season = season > 1 and len(y) >= 2 * season + sum(self.order)
            seasonal_order = self.seasonal_order if has_season else NO_ORDER
            model = ARIMA(self.order, season, seasonal_order, include_drift=self.drift)
            return _estimate(model, y, x)
        # Searching on what least squares leaves is many times quicker than with every term free.
        search = AutoARIMA(**{"season_length": season} | self.search).fit(_unexplained(y, x))
        if x.columns.empty:
            return _report(search, np.empty((series.horizon, 0)), {})
        p, q, seasonal_p, seasonal_q, season, d, seasonal_d = search.model_["arma"]
        has_drift = "drift" in search.model_["coef"]
        model = ARIMA((p, d, q), season, (seasonal_p, seasonal_d, seasonal_q), True, has_drift)
        return _estimate(model, y, x)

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


def _estimate(model: ARIMA, y: np.ndarray, x: pd.DataFrame) -> Fit:
    felt = diff(x.iloc[: len(y)], model.order[1], model.seasonal_order[1], model.season_length)
    names = terms.estimable(felt - felt.mean())
    # The optimiser needs coefficients of like size.
    scales = felt[names].std() / np.diff(y).std().clip(1e-3 * y.std())
    seen, future = np.split((x[names] / scales).to_numpy(float), [len(y)])
    try:
        model.fit(y, seen if seen.size else None)
    except ValueError:  # the quick start by conditional least squares was not stationary
        model.method = "ML"
        model.fit(y, seen if seen.size else None)
    return _report(model, future, scales.to_dict())


def _report(model: Any, future: np.ndarray, scales: dict[str, float]) -> Fit:
    result = model.predict(len(future), future if future.size else None, WIDTHS)
    fitted = model.model_
    orders = dict(zip(_ORDERS, fitted["arma"], strict=True))
    coefficients = dict(fitted["coef"])
    effects = {name: coefficients.pop(f"ex_{k}") / scales[name] for k, name in enumerate(scales, 1)}
    spent = orders["d"] + orders["seasonal_d"] * orders["season"]  # by differencing
    return Fit(
        quantiles=quantiles_of(result),
        mean=np.asarray(result["mean"]),
        residuals=fitted["residuals"][spent:],
        estimates=labelled("coef", coefficients | effects)
        | labelled("order", orders)
        | {"arma_parameters": sum(fitted["arma"][:4]), "variance": fitted["sigma2"]},
    )
