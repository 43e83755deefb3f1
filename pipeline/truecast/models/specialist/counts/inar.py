"""INAR(p): each of the last p counts survives by binomial thinning, and new arrivals join them."""

import numpy as np
from pydantic import PositiveInt
from scipy.optimize import nnls

from truecast.models.base import Options
from truecast.models.per_series import Series
from truecast.models.regressors.lags import lag_matrix
from truecast.models.simulation import PATHS, generator, simulate
from truecast.models.specialist.counts.base import CountModel, Estimates

LONGEST_ORDER, POINTS_A_LAG = 6, 6


class Inar(Options, CountModel):
    """Fitted by conditional least squares, which costs the same for counts of any size."""

    order: PositiveInt | None = None

    def idle_share(self, mean: float, variance: float) -> float:
        """The chance of a period without arrivals, beyond the Poisson's own."""
        return 0.0

    def simulate(self, series: Series) -> tuple[np.ndarray, np.ndarray, Estimates]:
        y = series.y
        longest = min(self.order or LONGEST_ORDER, len(y) // POINTS_A_LAG)
        windows = lag_matrix(y, longest + 1)
        now, lags = windows[:, 0], windows[:, 1:]
        orders = [longest] if self.order or not longest else range(1, longest + 1)
        fits = [_regress(now, lags[:, :order]) for order in orders]
        _, survival, arrivals = min(fits, key=lambda fit: fit[0])

        lags = lags[:, : len(survival)]
        fitted = lags @ survival + arrivals
        from_thinning = lags @ (survival * (1 - survival))
        idle = self.idle_share(arrivals, np.mean((now - fitted) ** 2 - from_thinning))
        estimates = {f"survival_{lag}": each for lag, each in enumerate(survival, 1)}
        estimates |= {"arrival_rate": arrivals / (1 - idle), "idle_share": idle}

        rng = generator()

        def advance(_: int, recent: np.ndarray) -> np.ndarray:
            arrived = rng.poisson(estimates["arrival_rate"], PATHS) * (rng.random(PATHS) >= idle)
            return arrived + rng.binomial(recent.astype(np.int64), survival).sum(axis=1)

        return simulate(y, len(survival), series.horizon, advance), fitted, estimates


class ZeroInflatedInar(Inar):
    def idle_share(self, mean: float, variance: float) -> float:
        """By the moments of a zero-inflated Poisson."""
        excess = variance - mean
        return excess / (excess + mean**2) if excess > 0 and mean > 0 else 0.0


def _regress(now: np.ndarray, lags: np.ndarray) -> tuple[float, np.ndarray, float]:
    """The fit's AIC, the chances of survival by lag, and the mean number of arrivals."""
    design = np.column_stack([lags, np.full(len(now), now.mean())])
    survival = nnls(design, now)[0][:-1]
    survival /= max(survival.sum(), 1)  # past one, the counts would explode
    rest = now - lags @ survival
    aic = len(now) * np.log(rest.var() + 1e-12) + 2 * len(survival)
    return aic, survival, max(rest.mean(), 0.0)
