"""Two equations, linear in terms made from the pair's past, fitted jointly and then simulated."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from truecast.models.simulation import simulate, uniforms

LONGEST_ORDER, POINTS_A_LAG = 6, 12

# From values by case, lag (latest first) and series, to regressors by case, equation and term.
Terms = Callable[[np.ndarray], np.ndarray]


def for_each(columns: np.ndarray) -> np.ndarray:
    """Terms that give each equation its own coefficient on every column."""
    return np.kron(columns[:, None, :], np.eye(2))


@dataclass(frozen=True)
class System:
    """It explains the pair's changes, so a model without any term is a random walk."""

    terms: Terms
    order: int
    outside: np.ndarray  # a constant and any waves, over the history and the horizon
    coefficients: np.ndarray  # those of `terms` first
    residuals: np.ndarray
    bic: float

    @classmethod
    def select(cls, pair: np.ndarray, waves: np.ndarray, terms: Terms, order: int | None) -> System:
        """By BIC: the number of lags unless it is given, and whether the waves belong."""
        longest = min(order or LONGEST_ORDER, len(pair) // POINTS_A_LAG)
        orders = range(longest if order else 1, longest + 1)
        outside = np.column_stack([np.ones(len(waves)), waves])
        fits = (
            cls.fit(pair[longest - lags :], outside[longest - lags :, :width], terms, lags)
            for lags, width in product(orders, {1, outside.shape[1]})
        )
        return min(fits, key=lambda system: system.bic)

    @classmethod
    def fit(cls, pair: np.ndarray, outside: np.ndarray, terms: Terms, order: int) -> System:
        """By least squares, and again weighted by the first residuals' inverse covariance."""
        lags = sliding_window_view(pair[:-1], order, axis=0).swapaxes(1, 2)[:, ::-1]
        design = np.dstack([terms(lags), for_each(outside[order : len(pair)])])
        changes = pair[order:] - lags[:, 0]
        whitener: np.ndarray = np.eye(2)
        sizes = np.abs(design).max(axis=(0, 1)) + 1e-300  # so that the units do not matter
        for _ in range(2):
            columns = (whitener @ design / sizes).reshape(-1, len(sizes))
            coefficients = np.linalg.lstsq(columns, (changes @ whitener.T).ravel())[0] / sizes
            residuals = changes - design @ coefficients
            covariance = np.cov(residuals.T, ddof=0)
            covariance += (1e-9 * covariance.trace() + 1e-30) * np.eye(2)  # a fixed range has none
            whitener = np.linalg.inv(np.linalg.cholesky(covariance))
        bic = len(lags) * np.linalg.slogdet(covariance)[1] + len(sizes) * np.log(len(lags))
        return cls(terms, order, outside, coefficients, residuals, bic)

    @property
    def horizon(self) -> int:
        return len(self.outside) - self.order - len(self.residuals)

    def draws(self) -> np.ndarray:
        """Which past period lends its shocks to each step of each path, counted from the end."""
        return -1 - (uniforms(self.horizon) * len(self.residuals)).astype(int)

    def simulate(self, pair: np.ndarray) -> np.ndarray:
        """Paths by step, draw and series."""
        own = len(self.coefficients) - 2 * self.outside.shape[1]
        pushes = for_each(self.outside[-self.horizon :]) @ self.coefficients[own:]
        shocks = pushes[:, None] + self.residuals[self.draws()]

        def advance(step: int, recent: np.ndarray) -> np.ndarray:
            return recent[:, 0] + self.terms(recent) @ self.coefficients[:own] + shocks[step]

        return simulate(pair, self.order, self.horizon, advance)
