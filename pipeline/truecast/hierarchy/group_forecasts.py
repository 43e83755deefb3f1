"""Each group's own forecast, by the same ensemble as the series', learned on the groups."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from truecast.core.panel import Panel
from truecast.engine.cache import Cache
from truecast.engine.fingerprint import fingerprint
from truecast.engine.forecaster import Forecaster
from truecast.engine.late import have_stopped
from truecast.engine.parallel import blocks_of, in_parallel
from truecast.engine.plan import BacktestPlan
from truecast.hierarchy.groups import Groups
from truecast.hierarchy.like_for_like import LikeForLike
from truecast.intervals.windows import Windows
from truecast.models.catalogue import PAIRED
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.events import PREFIX
from truecast.prepare.history import prepare_history
from truecast.tables import LEVELS

EFFORT = 0.3  # of that for the series. All of it gained under 0.3% in loss
# What the user says of single series does not hold for their sums, and nothing is compared.
_UNSET: dict = {"floor": None, "cap": None, "event_effects": {}}
_UNSET |= {"compare": [], "compare_intervals": [], "diagnose": []}


@dataclass(frozen=True)
class GroupForecasts:
    series: LikeForLike
    forecaster: Forecaster
    stated_events: list[str]  # the covariates of those whose effect the user gave

    @classmethod
    def fit(cls, panel: Panel, groups: Groups, plan: BacktestPlan, cache: Path) -> Self:
        is_active = ~have_stopped(panel, plan.end, plan.settings)
        series = LikeForLike.of(panel, groups, is_active, plan.horizon)
        models = [name for name in plan.settings.models if name not in PAIRED]
        settings = plan.settings.model_copy(update=_UNSET | {"models": models})
        cutoffs = [c for c in (*plan.cutoffs, plan.end) if len(series.panel.observed_at(c))]
        kept = Cache(cache, {c: fingerprint(series.panel, settings, c) for c in cutoffs})
        forecaster, own = Forecaster(), replace(plan, settings=settings)
        if cutoffs:
            forecaster.fit_panel(series.panel, own, cutoffs, cache=kept, effort=EFFORT)
        return cls(series, forecaster, [PREFIX + name for name in plan.settings.event_effects])

    def windows(self, cutoff: int) -> Windows | None:
        ensemble = self.forecaster.ensembles.get(cutoff)
        return ensemble.windows if ensemble else None

    def predict(self, cutoff: int, horizon: int) -> Forecast:
        """NaN for a group with no value at the cutoff."""
        panel = self.series.panel
        numbers = np.full((len(panel), horizon, len(LEVELS) + 1), np.nan)

        def predict(block: range) -> None:
            if len(rows := observed[(observed >= block.start) & (observed < block.stop)]):
                history = prepare_history(panel, rows, cutoff, self.forecaster.plan.settings)
                own, *_ = self.forecaster.ensembles[cutoff].predict(history)
                shares = self.series.shares_at(rows, cutoff)[:, None, None]
                numbers[rows] = shares * np.dstack([own.quantiles, own.mean])

        if len(observed := panel.observed_at(cutoff)):
            with in_parallel(self.forecaster.plan.settings, panel) as each:
                list(each(predict, blocks_of(panel, horizon)))
        return QuantileForecast.of(numbers)

    def lacks_an_effect(self, cutoff: int, horizon: int) -> np.ndarray:
        """By group and step, whether the user gave the effect of an event on any of its series."""
        panel = self.series.panel
        rows, firsts = np.arange(len(panel)), cutoff + 1 - panel.starts
        marks = (x for name, x in panel.known.items() if name in self.stated_events)
        return np.any([x.window(rows, firsts, horizon) > 0 for x in marks] or False, axis=0)
