"""Croston's method and its variants. They give a mean rate, and past sales give the quantiles."""

from typing import Any

import numpy as np
from statsforecast import models

from truecast.models.per_series import Fit, PerSeries, Series
from truecast.tables import LEVELS

SALES_KEPT = 24
MOST_RETURNED = 0.25  # the share of sales past which negative values are more than returns


class DemandRate(PerSeries):
    def __init__(self, name: str, **options: Any) -> None:
        self.model = getattr(models, name)(**options)

    def fit(self, series: Series) -> Fit:
        demand = np.maximum(series.y, 0)
        if (demand - series.y).sum() > MOST_RETURNED * demand.sum():
            raise ValueError("the model is for demand, and the series is often below zero")
        result = self.model.forecast(demand, series.horizon, fitted=len(demand) > 1)
        rate = float(result["mean"][0])
        return Fit(
            quantiles=np.tile(_quantiles(demand, rate), (series.horizon, 1)),
            mean=np.full(series.horizon, rate),
            residuals=demand - result.get("fitted", np.nan),
            estimates={"rate": rate},
        )


def _quantiles(demand: np.ndarray, rate: float) -> np.ndarray:
    """Of no sale or one like the latest, at the chance and the size that give this mean."""
    sales = np.flatnonzero(demand)[-SALES_KEPT:]
    if not len(sales) or rate <= 0:
        return np.zeros(len(LEVELS))
    sizes, has_zeros = demand[sales], len(sales) < len(demand) - sales[0] or len(sales) == 1
    chance = min(rate / sizes.mean(), 1) if has_zeros else 1
    ranks = (LEVELS - (1 - chance)) / chance
    drawn = np.quantile(sizes, ranks.clip(0), method="inverted_cdf")
    return np.where(ranks > 0, drawn * rate / (chance * sizes.mean()), 0)
