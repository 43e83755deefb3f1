"""The published model at one cutoff: base models, their combination and its calibration."""

from dataclasses import dataclass, replace

import numpy as np

from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.blend import Blend
from truecast.ensemble.combiner import Combiner
from truecast.ensemble.mean import MeanCalibration
from truecast.ensemble.postprocessing import postprocess
from truecast.ensemble.selection import Choice, apply_choices, choose
from truecast.ensemble.spec import ENSEMBLE, EnsembleSpec
from truecast.ensemble.stacking import StackingRows
from truecast.ensemble.view import View
from truecast.ensemble.volatility import VolatilityScaling
from truecast.intervals import IntervalMethod, Uncalibrated, fit_method
from truecast.intervals.windows import Windows
from truecast.models.calendar.base import CalendarModel
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.history import History
from truecast.tables import DECILES

# The prior weights.
CALENDAR_VOTES = 2  # of each calendar model, beside the fast members together
MOST_FAST_VOTES = 2  # of all those, beside each slow member
FEW_SERIES = 40


@dataclass(frozen=True)
class Ensemble:
    spec: EnsembleSpec
    members: BaseModels
    calendar_models: dict[str, CalendarModel]
    combiner: Combiner
    blend: Blend  # of the candidates below
    slow_blend: Blend | None  # of that and the slow members
    choices: dict[str, Choice]
    volatility: VolatilityScaling | None
    means: MeanCalibration
    methods: dict[str, IntervalMethod]
    windows: Windows | None = None  # for a run that has totals

    @classmethod
    def fit(
        cls,
        spec: EnsembleSpec,
        members: BaseModels,
        calendar_models: dict[str, CalendarModel],
        training: StackingRows,
        hindcasts: StackingRows,
        slow: StackingRows | None,
        live: Uncalibrated | None,
    ) -> Ensemble:
        """From the members' forecasts at earlier origins, and the `live` ones as published.

        The combiner learns from `training`. The `hindcasts` also have the calendar models'
        forecasts, and the `slow` rows, from fewer origins, those of the slow members too.
        """
        combiner = Combiner.learn(training) if len(spec.fast) > 1 else Combiner()
        priors = [1.0, combiner.odds] if combiner.networks else [1.0]
        priors += [CALENDAR_VOTES * sum(priors) * m.prior_weight for m in calendar_models.values()]
        candidates = _candidates(hindcasts, combiner, held_out=True)
        blend = Blend.learn(hindcasts, candidates, priors)
        past, slow_blend = replace(hindcasts, quantiles=blend(hindcasts, candidates)), None
        if slow is not None:
            slow = replace(slow, quantiles=blend(slow, _candidates(slow, combiner, held_out=True)))
            slow_blend, past = _blend_slow(spec, slow, past)
        choices = choose(past, spec.fast) if spec.published == ENSEMBLE and spec.fast else {}
        past = apply_choices(past, choices, spec.fast)
        volatility = VolatilityScaling.of(past) if combiner.networks else None
        past = volatility.scale(past) if volatility else past
        methods = {name: fit_method(name, past, live) for name in spec.interval_methods}
        parts = combiner, blend, slow_blend, choices, volatility, MeanCalibration.of(past), methods
        return cls(spec, members, calendar_models, *parts)

    def predict(self, history: History) -> list[Forecast]:
        """The published forecast, then that by each other interval method, then those of the
        costly members, which the leaderboard should not have to fit again."""
        spec, view = self.spec, View.of(history, self.spec)
        members = view.forecasts(self.members)
        dated = {name: model.predict(view.local) for name, model in self.calendar_models.items()}
        rows = StackingRows.of(view, everyone := members | dated, spec)
        combined = self._combine(rows)
        sources = [members[name] for name in (*spec.core, *spec.slow)]
        forecasts = []
        for name, method in self.methods.items():
            quantiles = method.quantiles(combined, sources).reshape(*history.shape, -1)
            if spec.published == ENSEMBLE:
                mean = self._mean(combined, quantiles, view.net, members)
            else:  # a model of counts keeps to whole numbers, however large
                is_whole = (sources[0].quantiles % 1 == 0).all(axis=(1, 2), keepdims=True)
                mean, quantiles = sources[0].mean, np.where(is_whole, quantiles.round(), quantiles)
            forecast = QuantileForecast(values=quantiles, means=mean, members=members)
            forecasts.append(postprocess(forecast, history, spec.published, name))
        for name in filter(spec.compared.__contains__, [*dated, *spec.slow]):
            own = everyone[name]
            values, means = (view.by_row(x).reshape(x.shape) for x in (own.quantiles, own.mean))
            is_made = self.members.covers(name, history) & np.isfinite(means).all(axis=1)
            own = QuantileForecast(values=values, means=means)
            forecasts.append(postprocess(own, history, name).where(is_made))
        return forecasts

    def with_windows(self, past: StackingRows, horizon: int) -> Ensemble:
        """From all the steps of some earlier forecasts, as this would have published them."""
        rows = self._combine(past, held_out=True)
        quantiles = self.methods[self.spec.interval_methods[0]].quantiles(rows, [])
        quantiles = np.maximum(quantiles, rows.floors[:, None])
        means = self._calibrated_mean(rows, quantiles)
        return replace(self, windows=Windows.of(replace(rows, quantiles=quantiles), means, horizon))

    def _calibrated_mean(self, rows: StackingRows, quantiles: np.ndarray) -> np.ndarray:
        means, highs = self.means(rows), quantiles[..., DECILES][..., -1].ravel()
        return np.where(rows.is_sparse, means, np.minimum(means, highs))

    def _mean(
        self, rows: StackingRows, quantiles: np.ndarray, net: History, members: dict[str, Forecast]
    ) -> np.ndarray:
        means = self._calibrated_mean(rows, quantiles).reshape(net.shape)
        if "intermittent" not in members:
            return means
        is_rare = (net.is_sparse & (net.idle_periods == 0))[:, None]
        is_rare = is_rare & (quantiles[..., DECILES][..., -1] <= 0)
        return np.where(is_rare, members["intermittent"].mean, means)  # sales lie in the far tail

    def _combine(self, rows: StackingRows, held_out: bool = False) -> StackingRows:
        rows = replace(rows, quantiles=self.blend(rows, _candidates(rows, self.combiner, held_out)))
        if self.slow_blend:
            rows = replace(rows, quantiles=self.slow_blend(rows, _with_slow(rows)))
        rows = apply_choices(rows, self.choices, self.spec.fast)
        return self.volatility.scale(rows) if self.volatility else rows


def _candidates(rows: StackingRows, combiner: Combiner, held_out: bool = False) -> np.ndarray:
    """The fixed combination, the combiner and the calendar models."""
    net = [rows.quantiles]
    if combiner.networks:
        net = [np.maximum(rows.quantiles, rows.floors[:, None]), combiner.predict(rows, held_out)]
    combined = (rows.with_effects(q)[:, None] for q in net)
    return np.concatenate([*combined, rows.calendar], axis=1)


def _blend_slow(
    spec: EnsembleSpec, slow: StackingRows, others: StackingRows
) -> tuple[Blend, StackingRows]:
    """With the rows to calibrate on. For a few series the slow rows are too few, so others join."""
    votes = min(len(spec.core), MOST_FAST_VOTES) or 1e-6
    blend = Blend.learn(slow, _with_slow(slow), [votes, *[1] * len(spec.slow)])
    slow = replace(slow, quantiles=blend(slow, _with_slow(slow)))
    if not spec.auxiliary or len(np.unique(slow.series)) > FEW_SERIES:
        return blend, slow
    without = np.full((len(others), *slow.slow.shape[1:]), np.nan)
    return blend, StackingRows.join([slow, replace(others, slow=without)])


def _with_slow(rows: StackingRows) -> np.ndarray:
    return np.concatenate([rows.quantiles[:, None], rows.slow], axis=1)
