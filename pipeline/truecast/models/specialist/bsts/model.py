"""Pooling by group at a cutoff, and each series' posterior predictive forecast."""

from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from truecast.core.errors import InputError
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast, from_logs
from truecast.models.per_series import Series
from truecast.models.simulation import PATHS, generator, quantiles_of
from truecast.models.specialist.bsts.pooling import MOST_SERIES, Priors
from truecast.models.specialist.bsts.structure import Structure
from truecast.prepare.history import History

MOST_GROUPS, EVERYONE = 8, None


class Bsts(Model):
    """`group` is "all", "tier", or the name of a key or static column."""

    priors: dict[str | None, Priors]

    def __init__(self, group: str = "all") -> None:
        self.group = group

    def learn(self, sample: History) -> Bsts:
        groups = self._groups(sample)
        largest = pd.Series(groups).value_counts().index[:MOST_GROUPS]
        members = {EVERYONE: np.ones(len(sample), bool)}
        if len(largest) > 1:
            members |= {group: groups == group for group in largest}
        learned = copy(self)
        learned.priors = {group: _pool(sample, is_member) for group, is_member in members.items()}
        return learned

    def predict(self, history: History) -> Forecast:
        priors = [self.priors.get(group, self.priors[EVERYONE]) for group in self._groups(history)]
        scores = np.array(
            [_predictive(_structure(history, row), prior) for row, prior in enumerate(priors)]
        )
        scores[history.is_log] = from_logs(scores[history.is_log])
        diagnostics = pd.DataFrame([prior.diagnostics for prior in priors])
        return QuantileForecast(
            values=scores,
            estimates={name: column.to_numpy() for name, column in diagnostics.items()},
        )

    def _groups(self, history: History) -> np.ndarray:
        panel = history.panel
        columns = panel.keys | panel.static | {"tier": history.tiers, "all": np.zeros(len(panel))}
        if self.group not in columns:
            raise InputError(
                f"bsts cannot pool by {self.group!r}. Its `group` is one of: {', '.join(columns)}."
            )
        return columns[self.group].astype(str)


def _structure(history: History, row: int) -> Structure:
    return Structure.of(replace(Series.at(history, row), y=history.working[row]))


def _pool(sample: History, is_member: np.ndarray) -> Priors:
    """A flat series would show only that variances can be zero."""
    varies = is_member & (sample.y.reduce(np.maximum) > sample.lowest)
    rows = np.flatnonzero(varies if varies.any() else is_member)[:MOST_SERIES]
    return Priors.learn([_structure(sample, row) for row in rows])


def _predictive(series: Structure, priors: Priors) -> np.ndarray:
    """Quantiles over draws of the group's priors, the series' ratios and scale, and its future."""
    w = np.column_stack([-priors.means, np.ones(len(priors.means))])
    misfits = np.sum(w @ series.misfits * w, axis=-1).T.clip(0)
    shapes, rates = priors.shape[:, None] + series.count / 2, priors.rate[:, None] + misfits / 2
    chances = softmax(priors.log_weights - series.log_determinants / 2 - shapes * np.log(rates), 1)

    rng = generator()
    chosen = rng.choice(chances.size, PATHS // 2, p=chances.ravel() / chances.sum())
    draw, point = np.unravel_index(chosen, chances.shape)
    scales = rates[draw, point] / rng.gamma(shapes[draw, 0])
    centres = (series.centres @ w.T)[point, :, draw].T
    noise = np.sqrt(scales * series.variances[point].T) * rng.standard_normal(len(chosen))
    # Each draw is mirrored, which steadies the median.
    return series.last + series.unit * quantiles_of(np.hstack([centres + noise, centres - noise]))
