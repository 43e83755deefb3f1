"""Shifts in the level, found by PELT. The forecast is the level since the last one."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from ruptures import KernelCPD

from truecast.models.per_series import Fit, Series
from truecast.models.statistical.base import Method, normal_quantiles, require
from truecast.models.statistical.differencing import season_of


class Changepoints(Method):
    penalty: PositiveFloat = 3.0  # for a shift, in noise variances times the log of the length
    shortest: PositiveInt = 3  # periods between shifts

    def fit_scaled(self, series: Series) -> Fit:
        require(series, 2 * self.shortest)
        n, season = len(series.y), season_of(series)
        y = series.y - season[:n]
        # Few changes span a shift, so they show the noise.
        noise = np.abs(np.diff(y)).mean() * np.sqrt(np.pi) / 2 or 1.0
        search = KernelCPD("linear", min_size=self.shortest).fit((y - y.mean()) / noise)
        ends = search.predict(pen=self.penalty * np.log(n))
        lengths = np.diff([0, *ends])
        level = np.repeat([part.mean() for part in np.split(y, ends[:-1])], lengths)
        shifts = np.diff(level, prepend=level[0])
        variance = ((y - level) ** 2).sum() / (n - len(ends)) * (1 + 1 / lengths[-1])
        to_come = np.mean(shifts**2) * np.arange(1, series.horizon + 1)  # at the past rate and size
        return Fit(
            quantiles=normal_quantiles(level[-1] + season[n:], np.sqrt(variance + to_come)),
            residuals=y - level,
            estimates={"changepoints": len(ends) - 1},
            components={"level": level, "shift": np.where(shifts != 0, shifts, np.nan)},
        )
