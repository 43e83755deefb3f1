"""A fitted chain of regimes, with what statsmodels leaves out: forecasts and the Viterbi path."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from truecast.models.regressors.lags import lag_matrix, stabilised
from truecast.models.simulation import PATHS, simulate, uniforms


@dataclass(frozen=True)
class Chain:
    """Arrays go by regime, lowest first."""

    intercepts: np.ndarray
    slopes: np.ndarray  # by lag
    sds: np.ndarray
    moves: np.ndarray  # the chance of going from the row's regime to the column's
    filtered: np.ndarray  # by period, then regime: its chance, given the values until then
    bic: float

    @classmethod
    def of(cls, fitted: Any, centre: float, unit: float) -> Chain:
        """From statsmodels' fit to `(z - centre) / unit`, in the units of `z`."""
        model, chances = fitted.model, fitted.filtered_marginal_probabilities
        order = np.argsort(model.endog @ chances / chances.sum(axis=0))
        weights, variances = (
            np.array([fitted.params[model.parameters[int(k), kind]] for k in order])
            for kind in ("exog", "variance")
        )
        slopes = np.array([stabilised(row) for row in weights[:, 1:]])
        # A regime whose recurrence was damped still passes through its own mean.
        typical = (chances.T @ model.exog / chances.sum(axis=0)[:, None])[order, 1:]
        intercepts = weights[:, 0] + ((weights[:, 1:] - slopes) * typical).sum(axis=1)
        return cls(
            intercepts=unit * intercepts + centre * (1 - slopes.sum(axis=1)),
            slopes=slopes,
            sds=unit * np.sqrt(variances[:, 0]),
            moves=fitted.regime_transition[..., 0].T[np.ix_(order, order)],
            filtered=chances[:, order],
            bic=fitted.bic + 2 * fitted.nobs * np.log(unit),
        )

    @property
    def estimates(self) -> dict[str, float]:
        named: dict[str, float] = {}
        for k, slopes in enumerate(self.slopes):
            own = {"coef:intercept": self.intercepts[k], "sd": self.sds[k]}
            own |= {f"coef:y[t-{lag}]": slope for lag, slope in enumerate(slopes, 1)}
            own |= {f"move_to_{to}": chance for to, chance in enumerate(self.moves[k], 1)}
            named |= {f"{name}@{k + 1}": value for name, value in own.items()}
        return named

    def expected(self, z: np.ndarray) -> np.ndarray:
        """Each value that has its lags, as each regime would have forecast it."""
        return self.intercepts + lag_matrix(z, self.slopes.shape[1])[:-1] @ self.slopes.T

    def likeliest_path(self, errors: np.ndarray) -> np.ndarray:
        """Viterbi's algorithm, given each value less what each regime expected."""
        fits = -0.5 * (errors / self.sds) ** 2 - np.log(self.sds)
        moves, scores = np.log(self.moves + 1e-300), np.log(self.filtered[0] + 1e-300)
        sources = []
        for fit in fits[1:]:
            routes = scores[:, None] + moves
            sources.append(routes.argmax(axis=0))
            scores = routes.max(axis=0) + fit
        path = [scores.argmax()]
        for source in reversed(sources):
            path.append(source[path[-1]])
        return np.array(path[::-1])

    def simulate(self, z: np.ndarray, horizon: int) -> np.ndarray:
        # Mirrored paths share their regimes, whose draws must be independent of the shocks'.
        dice = np.random.default_rng(1).random((horizon, PATHS // 2))
        shocks, chances = ndtri(uniforms(horizon)), self.filtered[-1:] @ self.moves

        def advance(step: int, recent: np.ndarray) -> np.ndarray:
            nonlocal chances
            drawn = np.resize(dice[step], (PATHS, 1))
            regime = (drawn > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
            chances, carried = self.moves[regime], (recent * self.slopes[regime]).sum(axis=1)
            return self.intercepts[regime] + carried + self.sds[regime] * shocks[step]

        return simulate(z, self.slopes.shape[1], horizon, advance)
