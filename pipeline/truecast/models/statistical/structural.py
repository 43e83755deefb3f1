"""A level, a slope, seasons and the effects of known covariates, tracked by a Kalman filter."""

from typing import Literal

import numpy as np
import pandas as pd
from statsmodels.tsa.statespace.structural import UnobservedComponents

from truecast.models.per_series import Fit, Series
from truecast.models.regressors import terms
from truecast.models.regressors.periods import Periods, periods_of
from truecast.models.statistical.base import Method, labelled, normal_quantiles, require

UNINFORMED = 1e3  # a forecast variance that only the filter's vague start can give
TRENDS = {"none": "llevel", "fixed": "lldtrend", "changing": "lltrend"}
# Where the search for each variance starts, as a share of that of the changes.
NOISE, LEVEL, SLOPE, SEASON = 0.3, 0.1, 1e-3, 1e-3


class Structural(Method):
    slope: Literal["none", "fixed", "changing"] = "fixed"
    periods: Periods = None
    harmonics: terms.Harmonics = None

    def fit_scaled(self, series: Series) -> Fit:
        require(series, 5)
        n, centre = len(series.y), series.y.mean()
        unit = max(np.diff(series.y).std(), 1e-3 * series.y.std())
        z = np.where(series.is_filled, np.nan, (series.y - centre) / unit)
        x = terms.known_terms(series)
        x -= x.iloc[:n].mean()
        x = x[terms.estimable(x.iloc[:n][np.isfinite(z)])]
        scales = x.iloc[:n].std()
        seen, future = np.split((x / scales).to_numpy(float), [n])
        harmonics = terms.harmonics_of(periods_of(series, self.periods), self.harmonics)
        model = UnobservedComponents(
            z,
            level=TRENDS[self.slope],
            freq_seasonal=[{"period": p, "harmonics": k} for p, k in harmonics.items()],
            exog=seen if seen.size else None,
            mle_regression=False,  # as states, they cost the optimiser nothing
        )
        start = {"noise": NOISE, "level": LEVEL}
        start |= {"slope": SLOPE} if self.slope == "changing" else {}
        start |= {f"season_{period:.4g}": SEASON for period in harmonics}
        fitted = model.fit([*start.values()], disp=False, cov_type="none", maxiter=30, factr=1e11)
        prediction = fitted.get_forecast(series.horizon, exog=future if seen.size else None)
        is_informed = fitted.forecasts_error_cov[0, 0] < UNINFORMED
        last = slice(model.k_states - len(scales), None)
        effects = pd.Series(fitted.filtered_state[last, -1], scales.index)
        errors = np.sqrt(np.diag(fitted.filtered_state_cov[last, last, -1]))
        seasons = zip(harmonics, fitted.freq_seasonal or [], strict=True)
        return Fit(
            quantiles=centre
            + unit * normal_quantiles(prediction.predicted_mean, prediction.se_mean),
            residuals=np.where(is_informed, fitted.resid * unit, np.nan),
            estimates=labelled("variance", dict(zip(start, fitted.params * unit**2, strict=True)))
            | labelled("coef", effects * unit / scales)
            | labelled("std_error", errors * unit / scales),
            components={"level": centre + unit * fitted.level.smoothed}
            | ({"slope": unit * fitted.trend.smoothed} if model.trend else {})
            | labelled("season", {f"{p:.4g}": unit * part.smoothed for p, part in seasons})
            | labelled("effect", x.iloc[:n] / scales * effects * unit),
        )
