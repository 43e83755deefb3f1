"""One LightGBM model across all series and steps, for each of a few quantiles."""

from dataclasses import dataclass

import lightgbm
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pydantic import Field, PositiveInt
from scipy.special import ndtri

from truecast.core.distribution import NORMAL_QUANTILES
from truecast.core.panel import Ragged, ranges
from truecast.models.base import Model, Options
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.models.regressors.tabular import Examples, categories_of
from truecast.prepare.history import History

LEARNED_LEVELS = (0.025, 0.2, 0.5, 0.8, 0.975)
# The other levels lie between these, in the proportions of a normal distribution.
_TO_ALL_LEVELS = np.array(
    [np.interp(NORMAL_QUANTILES, ndtri(LEARNED_LEVELS), one) for one in np.eye(len(LEARNED_LEVELS))]
)
FEWEST_EXAMPLES = 10
FARTHEST = 50  # in usual changes: a leap after a flat stretch would otherwise fill a whole leaf
RESIDUALS_KEPT = 120


class Boosting(Options, Model):
    trees: PositiveInt = 100
    leaves: int = Field(31, ge=2)
    learning_rate: float = Field(0.1, gt=0, le=1)
    examples: int = Field(40_000, ge=FEWEST_EXAMPLES)

    def learn(self, sample: History) -> Model:
        positions, steps = _draw(sample, self.examples)
        if len(positions) < FEWEST_EXAMPLES:
            raise ValueError("the series are too short to learn from")
        categories = categories_of(sample.panel)
        examples = Examples(sample, positions, steps)
        features, targets = (
            examples.features(categories),
            examples.targets.clip(-FARTHEST, FARTHEST),
        )
        train = delayed(self._train)
        boosters = Parallel(prefer="threads")(train(features, targets, q) for q in LEARNED_LEVELS)
        return _Boosted(boosters, categories)

    def predict(self, history: History) -> Forecast:
        return self.learn(history).predict(history)

    def _train(self, features: pd.DataFrame, targets: np.ndarray, level: float) -> lightgbm.Booster:
        parameters = dict(
            objective="quantile",
            alpha=level,
            num_leaves=self.leaves,
            learning_rate=self.learning_rate,
            min_data_in_leaf=50,
            feature_fraction=0.6,
            max_bin=63,
            force_col_wise=True,
            num_threads=1,  # so that the result is the same on any machine
            verbosity=-1,
        )
        kinds = [k for k, name in enumerate(features) if name.startswith("category:")]
        table = lightgbm.Dataset(features.to_numpy(), targets, categorical_feature=kinds)
        return lightgbm.train(parameters, table, self.trees)


@dataclass(frozen=True)
class _Boosted(Model):
    boosters: list[lightgbm.Booster]
    categories: dict[str, pd.Index]

    def predict(self, history: History) -> Forecast:
        lasts, steps = history.y.offsets[1:] - 1, np.arange(1, history.horizon + 1)
        examples = Examples(history, np.repeat(lasts, len(steps)), np.tile(steps, len(lasts)))
        features = examples.features(self.categories).to_numpy()
        learned = np.column_stack([each.predict(features, num_threads=1) for each in self.boosters])
        quantiles = examples.unscaled(np.sort(learned) @ _TO_ALL_LEVELS)
        return QuantileForecast(
            values=quantiles.reshape(*history.shape, -1), residuals=self._residuals(history)
        )

    def _residuals(self, history: History) -> Ragged:
        y, median = history.y, self.boosters[LEARNED_LEVELS.index(0.5)]
        counts = np.minimum(y.lengths - 1, RESIDUALS_KEPT)
        positions = ranges(y.offsets[1:] - 1 - counts, counts)
        residuals = np.full(len(y.values), np.nan)
        if len(positions):
            examples = Examples(history, positions, np.ones_like(positions))
            guesses = median.predict(examples.features(self.categories).to_numpy(), num_threads=1)
            residuals[positions + 1] = (examples.targets - guesses) * examples.scale
        return y.with_values(residuals)


def _draw(sample: History, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Origins, as places in the flat values, each with a step that ends on a real value."""
    y, horizon, random = sample.y, sample.horizon, np.random.default_rng(0)
    pairs = len(y.values) * horizon
    positions, steps = np.divmod(random.choice(pairs, min(2 * count, pairs), False), horizon)
    steps += 1
    is_inside = positions + steps < y.spread(y.offsets[1:])[positions]
    is_inside &= positions > y.spread(y.offsets[:-1])[positions]
    positions, steps = positions[is_inside], steps[is_inside]
    kept = np.flatnonzero(~np.isnan(sample.panel.y.values[positions + steps]))[:count]
    return positions[kept], steps[kept]
