"""The base of a statistical model: checked options, a choice of scale, and the ways to a `Fit`."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
import pandas as pd

from truecast.core.distribution import NORMAL_QUANTILES
from truecast.models.base import Options
from truecast.models.forecast import from_logs
from truecast.models.per_series import Fit, PerSeries, Series
from truecast.tables import LEVELS

LOG_RANGE = 2.0  # within a narrower ratio the scales agree, and plain coefficients read better


class Method(Options, PerSeries):
    """Fits each series on the scale that suits it."""

    log: bool | None = None

    @abstractmethod
    def fit_scaled(self, series: Series) -> Fit:
        """Given a series that varies, in logs if `is_log`."""

    def fit(self, series: Series) -> Fit:
        y = series.y
        if np.ptp(y) == 0:
            return certain(np.full(series.horizon, y[-1]))
        is_log = series.is_log and y.max() > LOG_RANGE * y.min() if self.log is None else self.log
        if is_log and y.min() <= 0:
            raise ValueError("logs need values above zero")
        fit = self.fit_scaled(replace(series, y=np.log(y) if is_log else y, is_log=is_log))
        fit = replace(fit, estimates=fit.estimates | {"is_log": is_log})
        return replace(fit, quantiles=from_logs(fit.quantiles), mean=None) if is_log else fit


def require(series: Series, length: int) -> None:
    if len(series.y) < length:
        raise ValueError(f"the model needs {length} values, and the series has {len(series.y)}")


def certain(path: np.ndarray) -> Fit:
    """For a series with no noise to fit."""
    return Fit(np.repeat(path[:, None], len(LEVELS), axis=1), mean=path)


def normal_quantiles(centre: np.ndarray, sd: np.ndarray) -> np.ndarray:
    return centre[:, None] + sd[:, None] * NORMAL_QUANTILES


def labelled(kind: str, named: pd.Series | pd.DataFrame | dict) -> dict:
    """Names such as `coef:price`, which is how the tables tell kinds of detail apart."""
    return {f"{kind}:{name}": np.asarray(value)[()] for name, value in named.items()}
