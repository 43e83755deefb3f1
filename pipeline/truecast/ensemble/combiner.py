"""The pooled combiner: networks trained on past origins, each with some blocks of time left out.

Their average forecasts the future. Each alone forecasts its own blocks, which gives errors
that it did not train on.
"""

from dataclasses import dataclass

import numpy as np

from truecast.ensemble.network import BATCH, Examples, Networks
from truecast.ensemble.stacking import StackingRows

FOLDS = 4
FEWEST_SERIES, FEWEST_ROWS = 2, 2000
BLOCK = 2  # horizons
EPOCHS, FEWEST_STEPS, MOST_STEPS = 3, 150, 700
FURTHEST = 4  # standard deviations
PRIOR_SERIES = 10  # with so many, the networks are expected to be as good as the fixed combination


@dataclass(frozen=True)
class Scaler:
    """Standardises the features that vary, so that one which never did has no effect."""

    means: np.ndarray
    gains: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray) -> Scaler:
        gains = (np.ptp(features, axis=0) > 0) / (features.std(axis=0) + 0.1)
        return cls(*np.array([features.mean(axis=0), gains], np.float32))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Capped, as a network extrapolates badly to a series unlike any that it has seen."""
        scaled = features - self.means
        scaled *= self.gains
        return scaled.clip(-FURTHEST, FURTHEST, out=scaled)


@dataclass(frozen=True)
class Combiner:
    networks: Networks | None = None
    scaler: Scaler | None = None
    odds: float = 0.0  # its prior weight, beside the fixed combination's
    block: int = 1

    @classmethod
    def learn(cls, past: StackingRows) -> Combiner:
        rows = np.flatnonzero(past.scales > 0)  # a constant series has no errors to learn from
        goals = past.origins + past.steps
        span = np.ptp(goals) + 1 if len(goals) else 0
        block = max(min(BLOCK * past.steps.max(initial=1), span // FOLDS), 1)
        series, folds = np.unique(past.series[rows]), _folds(past, block)[rows]
        if len(series) < FEWEST_SERIES or len(rows) < FEWEST_ROWS or np.ptp(folds) == 0:
            return cls()
        scaler = Scaler.of(past.features[rows[:: len(rows) // 20_000 + 1]].astype(float))
        examples = _examples(past, scaler(past.features))
        steps = int(np.clip(EPOCHS * len(rows) / BATCH, FEWEST_STEPS, MOST_STEPS))
        taught = [rows[folds != fold] for fold in range(FOLDS)]
        networks = Networks(FOLDS, len(scaler.means)).train(examples, taught, steps)
        return cls(networks, scaler, len(series) / PRIOR_SERIES, block)

    def predict(self, stacked: StackingRows, held_out: bool = False) -> np.ndarray:
        assert self.scaler and self.networks, "it has not learned"
        if held_out:
            outputs = np.empty(stacked.quantiles.shape, np.float32)
            for fold in range(FOLDS):
                rows = _folds(stacked, self.block) == fold
                features = self.scaler(stacked.features[rows])
                outputs[rows] = self.networks.predict(features, slice(fold, fold + 1))
        else:
            outputs = self.networks.predict(self.scaler(stacked.features))
        return stacked.scaling.restore(np.sinh(outputs.clip(-6, 6)))


def _folds(stacked: StackingRows, block: int) -> np.ndarray:
    """By time, and alike for all series, as they share their shocks."""
    return (stacked.origins + stacked.steps) // block % FOLDS


def _examples(past: StackingRows, features: np.ndarray) -> Examples:
    scaling = past.scaling
    # An error matters more the more that MASE makes of it, and a little more in a large series.
    sizes = past.scales * np.where(past.is_log, past.medians, 1)
    weights = _relative(sizes / past.mase_scales, 5) ** 0.5 * _relative(sizes, 20) ** 0.15
    actuals, floors = scaling.standardise((past.actuals - past.lifts) / past.gains, past.floors)
    goals = [np.arcsinh(actuals), np.arcsinh(np.where(past.is_log, -np.inf, floors)), weights]
    return Examples(np.ascontiguousarray(features), np.column_stack(goals).astype(np.float32))


def _relative(values: np.ndarray, most: float) -> np.ndarray:
    """To their median, and within a factor of it, so that no row outweighs many others."""
    usable = values > 0
    typical = np.median(values[usable]) if usable.any() else 1.0
    return np.where(usable, np.clip(values / typical, 1 / most, most), 1.0)
