"""Fitting at a cutoff, on forecasts from earlier origins and only the outcomes known by then."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.engine.sampling import Size, limits, sample_rows, truncated_ages
from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.model import Ensemble
from truecast.ensemble.spec import EnsembleSpec
from truecast.ensemble.stacking import StackingRows
from truecast.intervals import Uncalibrated
from truecast.prepare.history import horizon_of, prepare_history

BASE_MODEL_SAMPLE = Size(series=4000, points=600_000, forecasts=200_000)
# Small samples at many origins generalise better than large ones at a few, whose series all lived
# through the same events. The steps of one forecast err together, so only some are kept.
ORIGIN_SAMPLE = Size(series=1000, points=100_000, forecasts=7000)
SLOW_SAMPLE = Size(series=300, points=50_000, forecasts=7000)
MOST_ROWS_AN_ORIGIN = 3600
MOST_ORIGINS, SLOW_ORIGINS = 96, 3


class Trainer:
    """Fits the ensemble at any cutoff. Cutoffs share the out-of-sample rows of earlier origins."""

    def __init__(self, panel: Panel, settings: ForecastSettings) -> None:
        self.panel, self.settings, self.spec = panel, settings, EnsembleSpec.of(settings)
        self.horizon = horizon_of(panel.calendar, settings)
        self.rows_at = cache(self._rows_at)
        self.is_observed = cache(lambda period: len(panel.observed_at(period)) > 0)

    def prefetch(self, cutoffs: Iterable[int], each: Callable) -> None:
        """Make the training sets of these cutoffs ahead of need, through a parallel `map`."""
        wanted = {(origin, self._since(c)) for c in cutoffs for origin in self.origins(c)}
        list(each(lambda pair: self.rows_at(*pair, False), wanted))

    def ensemble(self, cutoff: int, live: Uncalibrated | None = None) -> Ensemble:
        members = self.base_models(self.spec.members, cutoff, as_members=True)
        training = self._training_set(cutoff, slow=False)
        calibration = self._training_set(cutoff, slow=True) if self.spec.slow else training
        return Ensemble.fit(self.settings, members, training, calibration, live)

    def base_models(
        self, names: Sequence[str], cutoff: int, as_members: bool = False
    ) -> BaseModels:
        if not names:
            return BaseModels({}, {})
        rows = sample_rows(self.panel, cutoff, self.settings, BASE_MODEL_SAMPLE, cutoff)
        sample = prepare_history(self.panel, rows, cutoff, self.settings)
        sample = self.spec.view(sample) if as_members else sample
        within = limits(self.panel, cutoff, self.settings)
        return BaseModels.fit(names, sample, self.settings, within)

    def origins(self, cutoff: int, slow: bool = False) -> list[int]:
        """Newest first. A long horizon skips periods."""
        stride, count = self.panel.calendar.coprime(self.horizon // 12), MOST_ORIGINS
        if slow:
            stride, count = max(self.horizon // 2, 1), SLOW_ORIGINS
        newest = (cutoff - 1) // stride * stride
        periods = range(newest, newest - count * stride, -stride) if slow or self.spec.fast else ()
        return list(filter(self.is_observed, periods))

    def _training_set(self, cutoff: int, slow: bool) -> StackingRows:
        # With no earlier origin, the cutoff's own forecasts give the columns and no known row.
        origins, since = self.origins(cutoff, slow) or [cutoff], self._since(cutoff)
        parts = [self.rows_at(origin, since, slow or not self.spec.fast) for origin in origins]
        known = (part.origins + part.steps <= cutoff for part in parts)
        pairs = zip(parts, known, strict=True)
        return StackingRows.join([part if k.all() else part.take(k) for part, k in pairs])

    def _since(self, cutoff: int) -> int:
        """The first period that had the same covariates in use as the cutoff."""
        periods = (period for period in self.panel.useful_from.values() if period <= cutoff)
        return max(periods, default=int(self.panel.starts.min()) - 1)

    def _rows_at(self, origin: int, since: int, slow: bool) -> StackingRows:
        """A sample's forecasts at an origin, beside what followed, however much later."""
        # All the origins of a cutoff have its covariates, or their columns would differ.
        panel = replace(self.panel.with_covariates_at(since), useful_from={})
        size = SLOW_SAMPLE if slow else ORIGIN_SAMPLE
        rows = sample_rows(self.panel, origin, self.settings, size, origin)
        ages = truncated_ages(self.panel, rows, origin, self.settings)
        history = self.spec.view(prepare_history(panel, rows, origin, self.settings, ages))
        members = self.spec.members if slow else self.spec.fast
        within = limits(self.panel, origin, self.settings) if slow else {}
        forecasts = BaseModels.fit(members, history, self.settings, within).predict_all(history)
        actuals = history.effect.remove(self.panel.after(rows, origin, self.horizon)).ravel()
        stacked = replace(StackingRows.of(history, forecasts, self.spec), actuals=actuals)
        kept = np.random.default_rng(origin % 2**32).permutation(len(stacked))[:MOST_ROWS_AN_ORIGIN]
        return stacked.take(np.sort(kept[np.isfinite(actuals[kept])]))
