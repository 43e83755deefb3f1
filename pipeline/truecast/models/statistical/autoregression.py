"""Least-squares autoregression: recursive, direct, polynomial, or on fractional differences."""

from itertools import combinations_with_replacement, pairwise
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from truecast.models.per_series import Fit, Series
from truecast.models.regressors.lags import lag_matrix, spectral_radius, stabilised
from truecast.models.simulation import quantiles_of, simulate, uniforms
from truecast.models.statistical.base import Method, labelled, require
from truecast.models.statistical.differencing import Stationary, long_memory, season_of

MOST_LAGS, MOST_POLYNOMIAL_LAGS, POINTS_A_TERM = 26, 4, 4
FOLDS = 4


class Autoregression(Method):
    lags: NonNegativeInt | None = None  # chosen by validation if not given
    differences: float | None = Field(None, ge=0, le=1)
    strategy: Literal["recursive", "direct"] = "recursive"
    degree: int = Field(1, ge=1, le=3)

    def fit_scaled(self, series: Series) -> Fit:
        require(series, 2 * (self.lags or 0) + 4)
        stationary = self.stationary(series)
        z = stationary.z
        lags = self._validated_lags(z, series.season) if self.lags is None else self.lags
        x, target = self._terms(lag_matrix(z, lags)[:-1]), z[lags:]
        weights, rank = _least_squares(x, target)
        radius = spectral_radius(weights[1:]) if self.degree == 1 else np.nan
        if is_explosive := radius > 1 + 1e-9:  # a pure cycle has 1, give or take rounding
            weights[1:] = stabilised(weights[1:])
            weights[0] += np.mean(target - x @ weights)
        residuals = target - x @ weights
        shocks = np.quantile(np.r_[residuals, -residuals], uniforms(series.horizon))
        shocks *= np.sqrt(len(x) / max(len(x) - rank, 1))
        paths, escaped = self._simulate(z, lags, weights, shocks)
        if self.strategy == "direct":
            paths += (self._direct(z, lags, paths.mean(axis=1)) - paths.mean(axis=1))[:, None]
        paths, names = stationary.restore(paths), self._names(lags)
        return Fit(
            quantiles=quantiles_of(paths),
            mean=paths.mean(axis=1),
            residuals=residuals,
            estimates=labelled("coef", dict(zip(names, weights, strict=True)))
            | {"lags": lags, "rank": rank, "differences": stationary.differences}
            | {"spectral_radius": radius, "was_unstable": is_explosive or escaped}
            | {"arma_parameters": len(names) - 1 + (0 < stationary.differences < 1)},
            # A damped fit is no longer least squares, which the regression diagnostics assume.
            components={}
            if is_explosive
            else labelled("regressor", pd.DataFrame(x, columns=names)),
        )

    def stationary(self, series: Series) -> Stationary:
        return Stationary.of(series, self.differences)

    def _products(self, lags: int) -> list[tuple[int, ...]]:
        degrees = range(self.degree + 1)
        return [each for k in degrees for each in combinations_with_replacement(range(lags), k)]

    def _names(self, lags: int) -> list[str]:
        products = self._products(lags)
        return ["*".join(f"y[t-{lag + 1}]" for lag in each) or "intercept" for each in products]

    def _terms(self, lagged: np.ndarray) -> np.ndarray:
        higher = self._products(lagged.shape[1])[lagged.shape[1] + 1 :]
        products = (lagged[:, each].prod(axis=1) for each in higher)
        return np.column_stack([np.ones(len(lagged)), lagged, *products])

    def _validated_lags(self, z: np.ndarray, season: int) -> int:
        """The fewest within a standard error of the best, when each block of the later half is
        forecast from what came before it."""
        most = min(max(season + 1, 8), MOST_LAGS) if self.degree == 1 else MOST_POLYNOMIAL_LAGS
        while most and POINTS_A_TERM * len(self._products(most)) > len(z) - most:
            most -= 1
        lagged, target = lag_matrix(z, most)[:-1], z[most:]
        edges = np.unique(np.linspace(len(target) // 2, len(target), FOLDS + 1).astype(int))

        def losses(lags: int) -> np.ndarray:
            x = self._terms(lagged[:, :lags])
            guesses = [x[a:b] @ _least_squares(x[:a], target[:a])[0] for a, b in pairwise(edges)]
            return (target[edges[0] :] - np.concatenate(guesses)) ** 2

        table = np.array([losses(lags) for lags in range(most + 1)])
        excess = table - table[table.mean(axis=1).argmin()]
        standard_error = excess.std(axis=1) / np.sqrt(table.shape[1]) + 1e-12 * z.var()
        return int(np.argmax(excess.mean(axis=1) <= standard_error))

    def _simulate(
        self, z: np.ndarray, lags: int, weights: np.ndarray, shocks: np.ndarray
    ) -> tuple[np.ndarray, bool]:
        """Paths, and whether most had to be held: a polynomial is only trusted where it was fit."""
        low, high = (z.min(), z.max()) if self.degree > 1 else (-np.inf, np.inf)
        escapes = []

        def advance(step: int, recent: np.ndarray) -> np.ndarray:
            expected = self._terms(recent.clip(low, high)) @ weights
            escapes.append(np.mean((expected < low) | (expected > high)))
            return expected.clip(low, high) + shocks[step]

        return simulate(z, lags, len(shocks), advance), bool(max(escapes) > 0.5)

    def _direct(self, z: np.ndarray, lags: int, recursive: np.ndarray) -> np.ndarray:
        """A regression of its own for each step that the history gives enough examples of."""
        x, centre = self._terms(lag_matrix(z, lags)), recursive.copy()
        enough = max(2 * POINTS_A_TERM * x.shape[1], len(x) // 2)
        for step in range(min(len(centre), len(x) - enough)):
            centre[step] = x[-1] @ _least_squares(x[: -step - 1], z[lags + step :])[0]
        return centre


class FractionalAutoregression(Autoregression):
    def stationary(self, series: Series) -> Stationary:
        adjusted = series.y - season_of(series)[: len(series.y)]
        given = self.differences
        return Stationary.of(series, long_memory(adjusted) if given is None else given)


def _least_squares(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, int]:
    """The weights and the rank, which does not hang on the units of the columns."""
    norms = np.linalg.norm(x, axis=0)
    norms[norms == 0] = 1
    weights, _, rank, _ = np.linalg.lstsq(x / norms, y, rcond=1e-10)
    return weights / norms, int(rank)
