"""statsforecast's automatic models, and how any of its results becomes a `Fit`."""

from dataclasses import replace
from typing import Any

import numpy as np
from statsforecast import models

from truecast.models.per_series import Fit, PerSeries, Series
from truecast.models.statistical.base import certain, labelled
from truecast.tables import LEVELS, MEDIAN

WIDTHS = [round(200 * level - 100) for level in LEVELS[MEDIAN + 1 :]]  # of the central intervals
_COLUMNS = [*(f"lo-{width}" for width in WIDTHS[::-1]), "mean", *(f"hi-{n}" for n in WIDTHS)]
_ETS_PARAMETERS = ("alpha", "beta", "gamma", "phi")  # the starting states follow them
# With fewer, AutoCES draws the same normal noise by a path that takes seconds a series.
_CES_QUICK_RESIDUALS = 10


def quantiles_of(result: dict[str, np.ndarray]) -> np.ndarray:
    return np.column_stack([result[column] for column in _COLUMNS])


class StatsForecastModel(PerSeries):
    def __init__(self, name: str, **options: Any) -> None:
        self.name, self.options = name, options
        self._model(season=1)  # an unknown option is refused now, and not series by series

    def fit(self, series: Series) -> Fit:
        if np.ptp(series.y) == 0:
            return certain(np.full(series.horizon, series.y[-1]))
        model = self._model(series.season).fit(series.y)
        named = model.model_["par"]
        if not isinstance(named, dict):
            named = dict(zip(_ETS_PARAMETERS, named, strict=False))
        return replace(self.forecast(model, series), estimates=labelled("coef", named))

    def forecast(self, model: Any, series: Series) -> Fit:
        if self.name == "AutoCES" and len(series.y) < _CES_QUICK_RESIDUALS:
            model.model_["residuals"] = np.resize(model.model_["residuals"], _CES_QUICK_RESIDUALS)
        result = model.predict(series.horizon, level=WIDTHS)
        residuals = series.y - model.predict_in_sample()["fitted"]
        return Fit(quantiles_of(result), np.asarray(result["mean"]), residuals)

    def _model(self, season: int) -> Any:
        return getattr(models, self.name)(**{"season_length": season} | self.options)
