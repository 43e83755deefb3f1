"""Models of a low and a high. They work on the centre and the range, which is never negative."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.signal import lfilter

from truecast.models.specialist.pairs.base import Outcome, PairModel
from truecast.models.specialist.pairs.system import System, for_each
from truecast.prepare.pairs import MOSTLY

SHORTEST_FOR_REGIMES = 36
_TO_BOUNDS = np.array([[1, 1], [-0.5, 0.5]])
_TO_CENTRE_AND_RANGE = np.linalg.inv(_TO_BOUNDS)


class RangeModel(PairModel):
    @abstractmethod
    def evolve(self, spans: np.ndarray, waves: np.ndarray) -> Outcome:
        """Like `simulate`, with a centre and a range in place of the two series."""

    def simulate(self, pair: np.ndarray, waves: np.ndarray) -> Outcome:
        if np.mean(pair[:, 0] <= pair[:, 1]) < MOSTLY:
            raise ValueError("it and its partner cross, so they are not a low and a high")
        outcome = self.evolve(np.sort(pair) @ _TO_CENTRE_AND_RANGE, waves)
        paths = np.maximum(outcome.paths, [-np.inf, 0])
        return replace(outcome, paths=paths @ _TO_BOUNDS, residuals=outcome.residuals @ _TO_BOUNDS)


class RangeVar(RangeModel):
    def evolve(self, spans: np.ndarray, waves: np.ndarray) -> Outcome:
        system = System.select(spans, waves, _every_lag, self.order)
        slopes = system.coefficients[: 4 * system.order].reshape(-1, 2, 2).copy()
        slopes[0] += np.eye(2)
        names = ("centre", "range")
        estimates = {
            f"{names[effect]}_on_{names[cause]}_{lag + 1}": slope
            for (lag, cause, effect), slope in np.ndenumerate(slopes)
        }
        return Outcome(system.simulate(spans), system.residuals, estimates)


class IntervalAR(RangeModel):
    """The autoregressive conditional interval model: one slope a lag moves the whole interval.

    The weighted second round of `System.fit` is its two-stage minimum-distance estimator.
    """

    def evolve(self, spans: np.ndarray, waves: np.ndarray) -> Outcome:
        system = System.select(spans, waves, _whole_intervals, self.order)
        estimates = _slopes(system.coefficients, system.order)
        return Outcome(system.simulate(spans), system.residuals, estimates)


class ThresholdIntervalAR(RangeModel):
    """Two such models, which take turns by whether the centre's last move passed a threshold."""

    def evolve(self, spans: np.ndarray, waves: np.ndarray) -> Outcome:
        if len(spans) < SHORTEST_FOR_REGIMES:
            raise ValueError(f"two regimes need {SHORTEST_FOR_REGIMES} dates")
        linear = System.select(spans, waves, _whole_intervals, self.order)
        order, outside = max(linear.order, 2), linear.outside
        spans = spans[len(waves) - len(outside) :]
        systems = {
            threshold: System.fit(spans, outside, partial(_by_regime, threshold), order)
            for threshold in np.quantile(np.diff(spans[:, 0]), np.linspace(0.15, 0.85, 15))
        }
        threshold, system = min(systems.items(), key=lambda item: item[1].bic)
        below, extra = system.coefficients[: 2 * (order + 1)].reshape(2, -1)
        estimates = {"threshold": threshold, "bic_gain": linear.bic - system.bic}
        for regime, coefficients in {"below": below, "above": below + extra}.items():
            estimates |= {f"{regime}:{n}": v for n, v in _slopes(coefficients, order).items()}
        return Outcome(system.simulate(spans), system.residuals, estimates)


class Carr(RangeModel):
    """The conditional autoregressive range, CARR(1, 1), around the centre of `RangeVar`."""

    def evolve(self, spans: np.ndarray, waves: np.ndarray) -> Outcome:
        system, unit = System.select(spans, waves, _every_lag, self.order), spans[:, 1].mean()
        ranges = spans[:, 1] / unit

        def expected(persistence: float, share: float) -> np.ndarray:
            """Before each range and after the last. In the long run it is their mean."""
            alpha, beta = persistence * share, persistence * (1 - share)
            return 1 + lfilter([alpha], [1, -beta], np.append(0, ranges - 1))

        def exponential_loss(parameters: np.ndarray) -> float:
            means = expected(*parameters)[:-1]
            return np.sum(np.log(means) + ranges / means)

        persistence, share = minimize(exponential_loss, [0.8, 0.3], bounds=[(0, 0.999), (0, 1)]).x
        omega, alpha, beta = 1 - persistence, persistence * share, persistence * (1 - share)
        means = expected(persistence, share)
        paths, mean = system.simulate(spans), means[-1]
        for now, shocks in zip(paths, (ranges / means[:-1])[system.draws()], strict=True):
            now[:, 1] = unit * mean * shocks
            mean = omega + (alpha * shocks + beta) * mean
        residuals = system.residuals.copy()
        residuals[:, 1] = unit * (ranges - means[:-1])[-len(residuals) :]
        return Outcome(paths, residuals, {"omega": unit * omega, "alpha": alpha, "beta": beta})


def _every_lag(lags: np.ndarray) -> np.ndarray:
    return for_each(lags.reshape(len(lags), -1))


def _whole_intervals(lags: np.ndarray) -> np.ndarray:
    """The lagged intervals, and the last range alone, which can settle while the centre roams."""
    return np.dstack([lags.swapaxes(1, 2), lags[:, 0] * [0, 1]])


def _by_regime(threshold: float, lags: np.ndarray) -> np.ndarray:
    terms, is_above = _whole_intervals(lags), lags[:, 0, :1] - lags[:, 1, :1] > threshold
    return np.dstack([terms, terms * is_above[..., None], for_each(is_above)])


def _slopes(coefficients: np.ndarray, order: int) -> dict[str, float]:
    slopes = {f"slope_{lag + 1}": coefficients[lag] + (lag == 0) for lag in range(order)}
    return slopes | {"range_correction": coefficients[order]}
