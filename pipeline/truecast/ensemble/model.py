"""The published model at one cutoff: base models, their combination and its calibration."""

from dataclasses import dataclass, field, replace

import numpy as np

from truecast.core.distribution import mean_of
from truecast.core.settings import ForecastSettings
from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.combiner import Combiner
from truecast.ensemble.postprocessing import postprocess
from truecast.ensemble.selection import Choice, apply_choices, choose
from truecast.ensemble.spec import ENSEMBLE, EnsembleSpec
from truecast.ensemble.stacking import StackingRows
from truecast.ensemble.volatility import VolatilityScaling
from truecast.intervals import IntervalMethod, Uncalibrated, fit_method
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.history import History

MOST_FAST_VOTES = 2  # the fast members together count as this many slow ones at most


@dataclass(frozen=True)
class Ensemble:
    spec: EnsembleSpec
    members: BaseModels
    combiner: Combiner
    choices: dict[str, Choice] = field(default_factory=dict)
    volatility: VolatilityScaling | None = None
    methods: dict[str, IntervalMethod] = field(default_factory=dict)

    @classmethod
    def fit(
        cls,
        settings: ForecastSettings,
        members: BaseModels,
        training: StackingRows,
        calibration: StackingRows,
        live: Uncalibrated | None,
    ) -> "Ensemble":
        """From the members' forecasts at earlier origins, and the `live` ones as published."""
        spec = EnsembleSpec.of(settings)
        combiner = Combiner.learn(training) if len(spec.fast) > 1 else Combiner()
        past = cls(spec, members, combiner)._combine(calibration, held_out=True)
        choices = choose(past, spec.fast) if spec.published == ENSEMBLE and spec.fast else {}
        past = apply_choices(past, choices, spec.fast)
        volatility = VolatilityScaling.of(past) if combiner.networks else None
        past = volatility.scale(past) if volatility else past
        methods = {name: fit_method(name, past, live) for name in spec.interval_methods}
        return cls(spec, members, combiner, choices, volatility, methods)

    def predict(self, history: History) -> list[Forecast]:
        """The published forecast, then that by each other interval method, then those of the slow
        members, which the leaderboard should not have to fit again."""
        spec, view = self.spec, self.spec.view(history)
        members = self.members.predict_all(view)
        combined = self._combine(StackingRows.of(view, members, spec))
        sources = [members[name] for name in (*spec.core, *spec.slow)]
        forecasts = []
        for name, method in self.methods.items():
            quantiles = method.quantiles(combined, sources).reshape(*view.shape, -1)
            if spec.published == ENSEMBLE:
                mean = _blended_mean(view, quantiles, members)
            else:  # a model of counts keeps to whole numbers, however large
                is_whole = (sources[0].quantiles % 1 == 0).all(axis=(1, 2), keepdims=True)
                mean, quantiles = sources[0].mean, np.where(is_whole, quantiles.round(), quantiles)
            forecast = QuantileForecast(values=quantiles, means=mean, members=members)
            forecasts.append(postprocess(forecast, view, spec.published, name))
        return forecasts + [
            postprocess(members[name], view, name).where(self.members.covers(name, view))
            for name in spec.slow
            if name in spec.compared
        ]

    def _combine(self, rows: StackingRows, held_out: bool = False) -> StackingRows:
        quantiles = self.combiner.predict(rows, held_out)
        if self.spec.slow:
            votes = min(len(self.spec.core), MOST_FAST_VOTES) + np.isfinite(rows.slow).sum(axis=1)
            pulls = np.nansum(rows.slow - quantiles[:, None], axis=1)
            quantiles = quantiles + pulls / np.maximum(votes, 1)
        rows = apply_choices(replace(rows, quantiles=quantiles), self.choices, self.spec.fast)
        return self.volatility.scale(rows) if self.volatility else rows


def _blended_mean(
    history: History, quantiles: np.ndarray, members: dict[str, Forecast]
) -> np.ndarray:
    mean = mean_of(np.maximum(quantiles, history.floor[:, None, None]))
    if "intermittent" not in members:
        return mean
    is_rare = history.is_sparse[:, None] & (quantiles[..., -3] <= 0)  # sales lie in the far tail
    return np.where(is_rare, members["intermittent"].mean, mean)
