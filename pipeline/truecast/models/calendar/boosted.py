"""One model for all series and steps: a ridge regression, and boosted trees on what it leaves.

Two more are fitted on alternate blocks of time. Each forecasts the other's blocks, which gives
errors that it did not train on, and small trees learn the size of those.
"""

from dataclasses import dataclass

import lightgbm
import numpy as np

from truecast.models.calendar.base import CalendarModel, Targets, warm_up
from truecast.models.calendar.features import Covariates, Table
from truecast.models.calendar.scale import Arcsinh
from truecast.models.catalogue import FEWEST_A_YEAR
from truecast.prepare.history import History
from truecast.tables import LEVELS

FOLDS = 2
TREES, FOLD_TREES, SIZE_TREES = 240, 100, 30
ROWS_A_VALUE, FEWEST_ROWS, MOST_FOR_ONE, MOST_ROWS = 10, 100, 30_000, 90_000
HALF_LIFE, LONGEST_HALF_LIFE = 2, 6000  # of a value's chance to be drawn: in years, and in periods
FEW_SERIES = 10  # under this, splits are drawn at random, which overfits less
HALF_WEIGHT_POINTS = 1000
WIDENING = 2.5  # trees learn a spike's shape better on a straighter scale
FURTHEST = 25  # typical errors
PENALTIES = np.geomspace(0.003, 30, 9)
_DATA = dict(max_bin=63, bin_construct_sample_cnt=10_000, enable_bundle=False, verbosity=-1)
_DATA |= dict(feature_pre_filter=False, num_threads=1)  # one thread gives one result anywhere
_TREES = _DATA | dict(objective="huber", alpha=1.0, min_data_in_leaf=40, force_col_wise=True)
_TREES |= dict(learning_rate=0.1, feature_fraction=0.3, lambda_l2=10)
_SIZES = _TREES | dict(objective="gamma", learning_rate=0.15, num_leaves=8, min_data_in_leaf=300)


class BoostedTrees(CalendarModel):
    fewest_a_year = FEWEST_A_YEAR["boosted"]

    def suits(self, sample: History) -> bool:
        lengths = (self._view(sample).y.lengths - warm_up(sample)).clip(0)
        return bool(lengths.max() >= 2 * FOLDS * _block(sample) and lengths.sum() >= FEWEST_ROWS)

    def _view(self, history: History) -> History:
        return history.longer or history

    def _learn(self, sample: History) -> CalendarModel:
        scale, covariates = Arcsinh.of(sample, WIDENING), Covariates.of(sample)
        targets = _draw(sample, ~np.isnan(scale.values.values))
        table = Table.of(sample, scale.values, targets, covariates)
        if len(usable := np.flatnonzero(np.isfinite(table.targets))) < FEWEST_ROWS:
            raise ValueError("the series vary too little to learn from")
        goals, folds = (
            table.targets[usable].clip(-FURTHEST, FURTHEST),
            _folds(sample, targets)[usable],
        )
        # An error on this scale is a larger one, in the series' own units, at a higher level.
        weights = np.sqrt(np.cosh(table.baselines[usable]))
        weights /= weights.mean()
        terms, features = _terms(table, sample.horizon)[usable], table.features[usable]
        kinds = [*range(features.shape[1] - len(covariates.categories), features.shape[1])]
        data = lightgbm.Dataset(
            features, goals, categorical_feature=kinds, params=_DATA
        ).construct()
        coefficients, trees, errors = _ridges(terms, goals, weights, folds), [], goals.copy()
        for fold, rest in enumerate((goals[:, None] - terms @ coefficients).T):
            is_left_out = folds == fold  # the last model leaves nothing out
            rows = np.flatnonzero(~is_left_out | is_left_out.all())
            part = (
                data.subset(rows.tolist())
                .construct()
                .set_label(rest[rows])
                .set_weight(weights[rows])
            )
            options = _TREES | {"extra_trees": len(sample) < FEW_SERIES}
            trees.append(lightgbm.train(options, part, FOLD_TREES if fold < FOLDS else TREES))
            errors[is_left_out] = rest[is_left_out] - _predict(trees[-1], features[is_left_out])
        sizes = lightgbm.train(_SIZES, data.set_label(np.abs(errors).clip(0.02, 8)), SIZE_TREES)
        shape = np.quantile(errors / _predict(sizes, features), LEVELS)
        return _Learned(
            covariates,
            coefficients,
            trees,
            sizes,
            shape - np.median(shape),
            len(sample.y.values),
        )

    def _quantiles(self, history: History, targets: Targets) -> np.ndarray:
        raise NotImplementedError("it must learn first")


@dataclass(frozen=True)
class _Learned(BoostedTrees):
    covariates: Covariates
    coefficients: np.ndarray  # by term and model
    trees: list[lightgbm.Booster]  # those without each fold, and then those of all the data
    sizes: lightgbm.Booster
    shape: np.ndarray  # the quantiles of the errors, over their expected size
    points: int  # that it learned from

    @property
    def prior_weight(self) -> float:
        return self.points / (self.points + HALF_WEIGHT_POINTS)

    def _quantiles(self, history: History, targets: Targets) -> np.ndarray:
        scale = Arcsinh.of(history, WIDENING)
        table = Table.of(history, scale.values, targets, self.covariates)
        is_ahead = targets.origins + targets.steps >= history.y.lengths[targets.rows]
        features, models = table.features, np.where(is_ahead, FOLDS, _folds(history, targets))
        centres = np.choose(models, (_terms(table, history.horizon) @ self.coefficients).T) * 1.0
        for model, trees in enumerate(self.trees):
            centres[models == model] += _predict(trees, features[models == model])
        errors = centres[:, None] + _predict(self.sizes, features)[:, None] * self.shape
        return scale.restore(
            table.baselines[:, None] + table.scales[:, None] * errors, targets.rows
        )


def _predict(trees: lightgbm.Booster, features: np.ndarray) -> np.ndarray:
    return np.asarray(trees.predict(features, num_threads=1)) if len(features) else np.zeros(0)


def _draw(sample: History, is_given: np.ndarray) -> Targets:
    """Values to learn, more of the recent ones, each from an origin a random step before it."""
    y, calendar, random = sample.y, sample.panel.calendar, np.random.default_rng(0)
    ages = y.spread(y.offsets[1:]) - np.arange(len(is_given))
    chances = np.cumsum(is_given * _relevance(ages, calendar.periods_a_year, sample.horizon))
    count = int(min(ROWS_A_VALUE * is_given.sum(), MOST_FOR_ONE * len(y) ** 0.25, MOST_ROWS))
    places = np.searchsorted(chances, (np.arange(count) + 0.5) / count * chances[-1])
    rows = np.searchsorted(y.offsets, places, side="right") - 1
    goals, steps = places - y.offsets[rows], random.integers(1, sample.horizon + 1, count)
    if (day := calendar.periods_a_day) > 1:  # most origins are at the forecast's time of day
        aligned = (steps - 1) // day * day + (goals - y.lengths[rows]) % day + 1
        steps = np.where(
            (aligned <= sample.horizon) & (random.random(count) < 0.85), aligned, steps
        )
    return Targets(rows, goals - steps, steps).where(goals - steps >= warm_up(sample) - 1)


def _relevance(ages: np.ndarray, year: float, horizon: int) -> np.ndarray:
    """Where a year holds many values, old ones count little, but for those of the coming season."""
    slow = 0.5 ** (ages / (HALF_LIFE * year))
    fast = np.minimum(slow, 0.5 ** (ages / LONGEST_HALF_LIFE))
    apart = (ages + horizon / 2 + year / 2) % year - year / 2
    return fast + 3 * (slow - fast) * np.exp(-0.5 * (apart / (horizon / 2 + year / 18)) ** 2)


def _block(history: History) -> int:
    """Longer than the horizon, whose errors go together, but at most a quarter of a year."""
    year = history.panel.calendar.periods_a_year
    return round(np.clip(1.5 * history.horizon, year / 26, year / 4.5))


def _folds(history: History, targets: Targets) -> np.ndarray:
    """By time, and alike for all series, as they share their shocks."""
    periods = history.panel.starts[targets.rows] + targets.origins + targets.steps
    return periods // _block(history) % FOLDS


def _terms(table: Table, horizon: int) -> np.ndarray:
    """The amounts, with coefficients that may change with the step."""
    amounts, steps = np.nan_to_num(table.amounts).clip(-FURTHEST, FURTHEST), table.traits[0]
    near, far = np.exp(-steps / max(horizon / 8, 2)), steps / horizon - 0.5
    return np.concatenate([amounts, amounts * near, amounts * far]).T


def _ridges(
    terms: np.ndarray, goals: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """The coefficients without each fold and with all, under Huber's loss.

    The penalty is the one that does best on the folds left out.
    """
    errors, owners = goals, folds == np.arange(FOLDS + 1)[:, None]
    penalties = PENALTIES[:, None, None, None] * len(goals) * np.eye(terms.shape[1])
    for _ in range(2):
        roots = np.sqrt(weights / np.maximum(np.abs(errors), 1))
        weighted = np.column_stack([terms, goals.astype(np.float32)]) * roots[:, None].astype("f")
        products = np.array([part.T @ part for part in (weighted[own] for own in owners)], float)
        others = products.sum(axis=0) - products
        solved = np.linalg.solve(others[:, :-1, :-1] + penalties, others[None, :, :-1, -1:])
        slopes = products[:, :-1, :-1] @ solved - 2 * products[:, :-1, -1:]
        coefficients = solved[(solved * slopes).sum(axis=(1, 2, 3)).argmin(), ..., 0].T.astype("f")
        errors = goals - np.choose(folds, (terms @ coefficients).T)
    return coefficients
