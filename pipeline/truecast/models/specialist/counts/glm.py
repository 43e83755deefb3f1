"""Log-linear autoregression of counts, with Poisson or negative-binomial errors."""

import numpy as np
from sklearn.linear_model import PoissonRegressor

from truecast.models.per_series import Series
from truecast.models.regressors.lags import lag_matrix
from truecast.models.regressors.seasonal import known_columns, seasonal_waves
from truecast.models.simulation import generator, simulate
from truecast.models.specialist.counts.base import CountModel, Estimates, draw_counts, upper_bound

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
        design = np.hstack([_lagged(lag_matrix(padded[:-1], MEMORY)), outside[:n]])
        # The ridge is a standard normal prior. It keeps a sparse series' estimates finite.
        glm = PoissonRegressor(alpha=1 / n, solver="newton-cholesky").fit(design, y)
        fitted = glm.predict(design)
        dispersion = self.dispersion(y, fitted)

        rng, offsets = generator(), glm.intercept_ + outside[n:] @ glm.coef_[2:]

        def advance(step: int, recent: np.ndarray) -> np.ndarray:
            means = np.exp(offsets[step] + _lagged(recent) @ glm.coef_[:2])
            return draw_counts(means.clip(max=upper_bound(y)), dispersion, rng)

        paths = simulate(padded, MEMORY, series.horizon, advance)
        names = ["last_count", "recent_mean", *(f"effect:{name}" for name in series.known)]
        estimates = dict(zip(names, glm.coef_, strict=False))
        return paths, fitted, estimates | {"dispersion": dispersion}


class NegativeBinomialAR(PoissonAR):
    """The Poisson fit stays consistent for the mean, so only the dispersion is left to find."""

    def dispersion(self, y: np.ndarray, fitted: np.ndarray) -> float:
        return max(np.sum((y - fitted) ** 2 - fitted) / np.sum(fitted**2), 0.0)


def _lagged(recent: np.ndarray) -> np.ndarray:
    """The autoregressive columns, from rows of counts, latest first."""
    return np.log1p([recent[:, 0], recent.mean(axis=1)]).T
