"""Log-linear autoregression of counts, with Poisson or negative-binomial errors."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.linear_model import PoissonRegressor

from truecast.models.per_series import Series
from truecast.models.regressors.seasonal import known_columns, seasonal_waves
from truecast.models.simulation import PATHS, generator
from truecast.models.specialist.counts.base import CountModel, Estimates, ceiling_of, draw_counts

MEMORY = 12  # periods in the recent mean
WAVE_SIZE = 0.25  # under the ridge, a smaller column's effect is shrunk harder


class PoissonAR(CountModel):
    """The log of the mean is linear in log(1 + count) at the last period and over recent ones."""

    def dispersion(self, y: np.ndarray, fitted: np.ndarray) -> float:
        return 0.0

    def simulate(self, series: Series) -> tuple[np.ndarray, np.ndarray, Estimates]:
        y, n = series.y, len(series.y)
        outside = np.hstack([known_columns(series), WAVE_SIZE * seasonal_waves(series, 3)])
        padded = np.concatenate([np.full(MEMORY, y[:MEMORY].mean()), y])
        design = np.hstack([_lagged(sliding_window_view(padded[:-1], MEMORY).T), outside[:n]])
        # The ridge is a standard normal prior. It keeps a sparse series' estimates finite.
        glm = PoissonRegressor(alpha=1 / n, solver="newton-cholesky").fit(design, y)
        fitted = glm.predict(design)
        dispersion = self.dispersion(y, fitted)

        rng, paths = generator(), np.empty((MEMORY + series.horizon, PATHS))
        paths[:MEMORY] = padded[-MEMORY:, None]
        for step, offset in enumerate(glm.intercept_ + outside[n:] @ glm.coef_[2:]):
            means = np.exp(offset + _lagged(paths[step : step + MEMORY]) @ glm.coef_[:2])
            paths[MEMORY + step] = draw_counts(means.clip(max=ceiling_of(y)), dispersion, rng)

        names = ["last_count", "recent_mean", *(f"effect:{name}" for name in series.known)]
        estimates = dict(zip(names, glm.coef_, strict=False))
        return paths[MEMORY:], fitted, estimates | {"dispersion": dispersion}


class NegativeBinomialAR(PoissonAR):
    """The Poisson fit stays consistent for the mean, so only the dispersion is left to find."""

    def dispersion(self, y: np.ndarray, fitted: np.ndarray) -> float:
        return max(np.sum((y - fitted) ** 2 - fitted) / np.sum(fitted**2), 0.0)


def _lagged(recent: np.ndarray) -> np.ndarray:
    """The autoregressive columns, from counts that have time as their first axis."""
    return np.log1p([recent[-1], recent.mean(axis=0)]).T
