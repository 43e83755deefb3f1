"""Least squares on covariates and their lags, a trend and Fourier terms."""

from datetime import date, datetime

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt
from scipy.special import stdtrit
from statsmodels.regression.linear_model import OLS, RegressionResults

from truecast.models.per_series import Fit, Series
from truecast.models.regressors import terms
from truecast.models.regressors.periods import Periods, periods_of
from truecast.models.regressors.trends import Trend, corrections, detect_knots, trend_terms
from truecast.models.statistical.base import Method, labelled, require
from truecast.tables import LEVELS


class Regression(Method):
    trend: Trend = "piecewise"
    knots: list[date | datetime] | None = None  # detected if not given
    lags: NonNegativeInt = 0
    periods: Periods = None
    harmonics: terms.Harmonics = None

    def fit_scaled(self, series: Series) -> Fit:
        require(series, self.lags + 4)
        n, others = len(series.y), self._others(series)
        knots = self._knots(series, others) if self.trend in ("spline", "piecewise") else []
        trend = trend_terms(self.trend, knots, n, series.horizon).loc[others.index]
        x = pd.concat([others.iloc[:, :1], trend, others.iloc[:, 1:]], axis=1)
        drifting = _drifting(x, n)
        ols = min((_fit(series.y, each) for each in (x, drifting)), key=lambda fit: fit.bic)
        x = drifting[ols.params.index]
        seen, prediction = x.loc[: n - 1], ols.get_prediction(x.loc[n:])
        shape = seen.columns.intersection(["intercept", *trend])
        path, centre = x[shape] @ ols.params[shape], prediction.predicted_mean
        if self.trend == "piecewise" and self.knots is None:
            centre += corrections(path.loc[n - 1 :].to_numpy(), ols.resid.to_numpy(), series.season)
        return Fit(
            quantiles=centre[:, None] + np.outer(prediction.se_obs, stdtrit(ols.df_resid, LEVELS)),
            mean=centre,
            residuals=ols.resid.to_numpy(),
            estimates=labelled("coef", ols.params)
            | labelled("std_error", ols.bse)
            | self._multipliers(series, ols)
            | {"rank": len(seen.columns), "r_squared": ols.rsquared},
            components=labelled("regressor", seen)
            | {
                "trend": path.loc[: n - 1].to_numpy(),
                "knot": np.where(np.isin(np.arange(n), knots), 1, np.nan),
            },
        )

    def _others(self, series: Series) -> pd.DataFrame:
        """Every term but the trend, on the rows that have all their lags."""
        harmonics = terms.harmonics_of(periods_of(series, self.periods), self.harmonics)
        parts = [
            terms.known_terms(series, self.lags),
            terms.past_terms(series, self.lags),
            terms.fourier_terms(series, harmonics),
        ]
        x = pd.concat(parts, axis=1).dropna()
        x.insert(0, "intercept", 1.0)
        return x

    def _knots(self, series: Series, others: pd.DataFrame) -> list[int]:
        n, first = len(series.y), others.index[0]
        if self.knots is None:
            seen = others.loc[: n - 1]
            found = detect_knots(series.y[first:], seen[terms.estimable(seen)].to_numpy())
            return [first + knot for knot in found]
        dates = series.dates.tz_localize(None)
        places = {dates.searchsorted(pd.Timestamp(knot).tz_localize(None)) for knot in self.knots}
        return sorted(int(place) for place in places if first < place < n - 2)

    def _multipliers(self, series: Series, ols: RegressionResults) -> dict[str, float]:
        """The effect of a lasting unit rise in a covariate: so far at each lag, and in all."""
        multipliers: dict[str, float] = {}
        for name in (*series.known, *series.past):
            first = 0 if name in series.known else series.horizon
            lags = [terms.lag_name(name, first + lag) for lag in range(self.lags + 1)]
            if len(interim := ols.params.reindex(lags).dropna().cumsum()):
                multipliers |= labelled("interim_multiplier", interim)
                multipliers[f"total_multiplier:{name}"] = interim.iloc[-1]
        return multipliers


def _fit(y: np.ndarray, x: pd.DataFrame) -> RegressionResults:
    seen = x.loc[: len(y) - 1]
    return OLS(y[seen.index], seen[terms.estimable(seen)]).fit(method="qr")


def _drifting(x: pd.DataFrame, length: int) -> pd.DataFrame:
    """With each wave times the time too, so that a season may grow until the last value."""
    waves, ages = x.filter(regex=r"^(sin|cos)\("), (x.index.to_numpy() + 1 - length).clip(max=0)
    return pd.concat([x, waves.mul(ages / length, axis=0).add_suffix("*t")], axis=1)
