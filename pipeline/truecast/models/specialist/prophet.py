"""Prophet: a piecewise trend with seasons, holidays and regressors."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from truecast.models.per_series import Fit, PerSeries, Series
from truecast.models.regressors.trends import corrections
from truecast.models.simulation import GLOBAL_RANDOMNESS, PATHS, quantiles_of
from truecast.tables import MEDIAN

# Set before the import, which complains of plotting libraries that are not needed here.
for _name in ("prophet", "prophet.plot", "prophet.models", "cmdstanpy"):
    logging.getLogger(_name).disabled = True

import prophet  # noqa: E402

_COMPONENTS = ("trend", "yearly", "weekly", "daily", "holidays")


class Prophet(PerSeries):
    """`country` gives each of its holidays an effect. Other options are Prophet's own."""

    def __init__(self, country: str | None = None, **options: Any) -> None:
        self.country, self.options = country, options
        self._model({})  # so that wrong options are refused before any fit

    def _model(self, defaults: dict[str, Any]) -> prophet.Prophet:
        model = prophet.Prophet(**defaults | self.options | {"uncertainty_samples": 0})
        try:
            return model.add_country_holidays(self.country) if self.country else model
        except AttributeError as error:
            raise ValueError(f"there are no holidays for {self.country!r}") from error

    def fit(self, series: Series) -> Fit:
        n, model = len(series.y), self._model(_defaults(series))
        regressors = {f"x{place}": name for place, name in enumerate(series.known)}
        frame = pd.DataFrame({"ds": series.dates.tz_localize(None)})
        for column, name in regressors.items():
            frame[column] = series.known[name]
            model.add_regressor(column)
        # Its own choice for short series, Newton's method, is far slower. It is still the fallback.
        model.fit(frame[:n].assign(y=series.y), algorithm="LBFGS", seed=0)
        model.stan_backend.cleanup()

        fitted = model.predict(frame)
        model.uncertainty_samples = PATHS
        with GLOBAL_RANDOMNESS:
            np.random.seed(0)
            draws = quantiles_of(model.predictive_samples(frame[n:])["yhat"])
        centre, gains = fitted.yhat.to_numpy().copy(), 1 + fitted.multiplicative_terms.to_numpy()
        misses = (series.y - centre[:n]) / gains[:n].clip(0.1)
        centre[n:] += gains[n:] * corrections(
            fitted.trend.to_numpy()[n - 1 :], misses, series.season
        )
        names = {part: part for part in _COMPONENTS if part in fitted}
        names |= {column: f"effect:{name}" for column, name in regressors.items()}
        return Fit(
            quantiles=centre[n:, None] + draws - draws[:, [MEDIAN]],
            mean=centre[n:],
            residuals=series.y - centre[:n],
            components={name: fitted[column].to_numpy()[:n] for column, name in names.items()},
        )


def _defaults(series: Series) -> dict[str, Any]:
    defaults: dict[str, Any] = {"seasonality_mode": "multiplicative"} if series.is_log else {}
    if series.calendar.unit == "month":  # its ten yearly harmonics are more than months can show
        defaults["yearly_seasonality"] = series.season // 2 * (len(series.y) >= 2 * series.season)
    return defaults
