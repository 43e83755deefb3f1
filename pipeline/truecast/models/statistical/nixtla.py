"""statsforecast's models."""

from typing import Any

import numpy as np
from statsforecast import models

from truecast.models.per_series import Fit, PerSeries, Series

_LEVELS = [95, 90, 80, 60, 40, 20]
_COLUMNS = [*(f"lo-{level}" for level in _LEVELS), "mean", *(f"hi-{n}" for n in _LEVELS[::-1])]


class StatsForecastModel(PerSeries):
    def __init__(self, name: str, **options: Any) -> None:
        self.name, self.options = name, options

    def fit(self, series: Series) -> Fit:
        model = getattr(models, self.name)(**{"season_length": series.season} | self.options)
        result = model.forecast(series.y, series.horizon, level=_LEVELS[::-1], fitted=True)
        return Fit(
            quantiles=np.column_stack([result[column] for column in _COLUMNS]),
            mean=np.asarray(result["mean"]),
            residuals=series.y - result["fitted"],
        )
