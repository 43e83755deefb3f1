"""Fitting at a cutoff, on forecasts from earlier origins and only the outcomes known by then."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.constants import golden

from truecast.core import progress
from truecast.core.calendar import Calendar
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.core.settings.forecasting import horizon_of
from truecast.engine.cutoffs import latest_observed
from truecast.engine.hindcasts import learn_calendar_models, with_hindcasts
from truecast.engine.sampling import Size, limits, sample_rows, truncated_ages
from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.model import Ensemble
from truecast.ensemble.spec import EnsembleSpec
from truecast.ensemble.stacking import StackingRows
from truecast.ensemble.view import View
from truecast.intervals import Uncalibrated
from truecast.models.base import Model
from truecast.models.registry import entry, is_fast, load
from truecast.prepare.history import History, prepare_history, window_of

BASE_MODEL_SAMPLE = Size(series=4000, points=600_000, forecasts=200_000)
# Small samples at many origins generalise better than large ones at a few, whose series all lived
# through the same events. The steps of one forecast err together, so only some are kept.
ORIGIN_SAMPLE = Size(series=1000, points=100_000, forecasts=7000)
SLOW_SAMPLE = Size(series=300, points=50_000, forecasts=7000)
ENOUGH_ROWS, MOST_ROWS = 120_000, 345_600  # from all origins
FEWEST_ORIGINS, MOST_ORIGINS = 32, 96
MOST_HINDCASTS = 25_000
WINDOW_ROWS, MOST_WINDOW_ROWS = 2500, 60_000  # of whole forecasts: at an origin, and in all
SLOW_ORIGINS, SLOW_COST = (3, 12), 1200  # the fewest and the most; what all of them may cost


class Trainer:
    """Fits the ensemble at any cutoff. Cutoffs share the out-of-sample rows of earlier origins."""

    def __init__(self, panel: Panel, settings: ForecastSettings, effort: float = 1.0) -> None:
        """`effort` scales the sample at each origin."""
        self.panel, self.settings, self.effort = panel, settings, effort
        self.spec = EnsembleSpec.of(settings, panel.calendar)
        self.horizon = horizon_of(panel.calendar, settings)
        self.rows_at = cache(self._rows_at)
        self.observed = cache(lambda period: len(panel.observed_at(period)))

    def prefetch(self, cutoffs: Iterable[int], each: Callable) -> None:
        """Make the training sets of these cutoffs ahead of need, through a parallel `map`."""
        kinds = [False] * bool(self.spec.fast) + [True] * bool(self.spec.slow)
        origins = self._grid if self.settings.has_totals else self.origins
        wanted = {
            (origin, self._since(cutoff), slow)
            for cutoff in cutoffs
            for slow in kinds
            for origin in origins(cutoff, slow)
        }
        list(progress.track(each(lambda key: self.rows_at(*key), wanted), len(wanted)))

    def ensemble(self, cutoff: int, live: Uncalibrated | None = None) -> Ensemble:
        cutoff = latest_observed(self.panel, cutoff)  # all may be out of stock
        view = View.of(self._sample(cutoff, self.spec.members), self.spec)
        members = self._members(self.spec.members, view, cutoff)
        training, is_slow = self._training_set(cutoff, not self.spec.fast), bool(self.spec.slow)
        dated = learn_calendar_models(self.panel, cutoff, self.settings, self.spec)
        hindcast = partial(with_hindcasts, dated, self.panel, cutoff, self.settings)
        hindcasts = hindcast(training, MOST_HINDCASTS)
        slow = hindcast(self._training_set(cutoff, True), MOST_HINDCASTS) if is_slow else None
        ensemble = Ensemble.fit(self.spec, members, dated, training, hindcasts, slow, live)
        if not self.settings.has_totals:
            return ensemble
        whole = self._whole_forecasts(cutoff, is_slow)
        return ensemble.with_windows(hindcast(whole, len(whole)), self.horizon)

    def base_models(self, names: Sequence[str], cutoff: int) -> BaseModels:
        if not names:
            return BaseModels({}, {})
        cutoff = latest_observed(self.panel, cutoff)
        sample, within = self._sample(cutoff, names), limits(self.panel, cutoff, self.settings)
        return BaseModels.fit(dict.fromkeys(names, sample), self.settings, within)

    def origins(self, cutoff: int, slow: bool = False) -> list[int]:
        """Newest first. Where each gives many rows, a share of them is enough, but not for sums."""
        draws = self._grid(cutoff, slow)
        rows = sum(min(self.observed(k) * self.horizon, ORIGIN_SAMPLE.forecasts) for k in draws)
        fewest = _fewest_origins(self.panel.calendar)
        share = max(ENOUGH_ROWS / max(rows, 1), fewest / max(len(draws), 1))
        return [origin for origin, draw in draws.items() if draw < share]

    def _grid(self, cutoff: int, slow: bool) -> dict[int, float]:
        """Every origin with data, each with a draw under 1 that is the same for all cutoffs.

        A long horizon skips periods. Multiples of the golden ratio spread any share evenly.
        """
        calendar = self.panel.calendar
        stride = calendar.coprime(self.horizon // 12)
        grids = [(stride, MOST_ORIGINS)]
        if slow:
            grids = [(max(self.horizon // 2, 1), self._slow_origins(cutoff))]
        elif self.spec.calendar and calendar.is_finer_than_monthly:
            # The older ones lie further apart, to meet more of the year.
            grids = [(each, MOST_ORIGINS // 2) for each in (stride, calendar.coprime(3 * stride))]
        draws: dict[int, float] = {}
        for stride, count in grids:
            newest = (min(draws, default=cutoff) - 1) // stride
            draws |= {k * stride: k * golden % 1 for k in range(newest, newest - count, -1)}
        return {origin: draw for origin, draw in draws.items() if self.observed(origin)}

    def _slow_origins(self, cutoff: int) -> int:
        """A few series can afford more, unless a member must be trained anew at each."""
        if any(load(name).learn is not Model.learn for name in self.spec.slow):
            return SLOW_ORIGINS[0]
        panel, window = self.panel, window_of(self.panel.calendar, self.settings)
        lengths = (cutoff + 1 - panel.starts[panel.observed_at(cutoff)]).clip(max=window)
        cost = sum(entry(n).costs(lengths, panel.calendar.season).sum() for n in self.spec.slow)
        cost *= 1 + len(panel.known)
        return int(np.clip(SLOW_COST / max(cost, 1), *SLOW_ORIGINS))

    def _sample(self, cutoff: int, names: Sequence[str]) -> History:
        rows = sample_rows(self.panel, cutoff, self.settings, BASE_MODEL_SAMPLE, cutoff)
        return prepare_history(self.panel, rows, cutoff, self._settings(names))

    def _settings(self, names: Sequence[str]) -> ForecastSettings:
        """The fast members read nothing before their window, so that need not be prepared."""
        window = window_of(self.panel.calendar, self.settings)
        return self.settings.model_copy(
            update={"window": window} if all(map(is_fast, names)) else {}
        )

    def _members(self, names: Sequence[str], view: View, origin: int) -> BaseModels:
        samples = {name: view.shown_to(name) for name in names}
        within = {} if all(map(is_fast, names)) else limits(self.panel, origin, self.settings)
        return BaseModels.fit(samples, self.settings, within)

    def _training_set(self, cutoff: int, slow: bool) -> StackingRows:
        parts = self._parts(self.origins(cutoff, slow), cutoff, slow)
        return _known_at(cutoff, [scattered for scattered, _ in parts])

    def _whole_forecasts(self, cutoff: int, slow: bool) -> StackingRows:
        parts = [whole for _, whole in self._parts(self._grid(cutoff, slow), cutoff, slow)]
        return _known_at(cutoff, parts[:: sum(map(len, parts)) // MOST_WINDOW_ROWS + 1])

    def _parts(
        self, origins: Collection[int], cutoff: int, slow: bool
    ) -> list[tuple[StackingRows, StackingRows]]:
        # With no earlier origin, the cutoff's own forecasts give the columns and no known row.
        origins, since = origins or [cutoff], self._since(cutoff)
        return [self.rows_at(origin, since, slow) for origin in origins]

    def _since(self, cutoff: int) -> int:
        """The first period that had the same covariates in use as the cutoff."""
        periods = (period for period in self.panel.useful_from.values() if period <= cutoff)
        return max(periods, default=int(self.panel.starts.min()) - 1)

    def _rows_at(self, origin: int, since: int, slow: bool) -> tuple[StackingRows, StackingRows]:
        """A sample's forecasts at an origin, beside what followed, however much later.

        First some steps of all its series, and then, for totals, all the steps of some.
        """
        # All the origins of a cutoff have its covariates, or their columns would differ.
        panel = replace(self.panel.with_covariates_at(since), useful_from={})
        size = SLOW_SAMPLE if slow else ORIGIN_SAMPLE
        size = Size(*(round(self.effort * most) for most in size))
        rows = sample_rows(self.panel, origin, self.settings, size, origin)
        ages = truncated_ages(self.panel, rows, origin, self.settings)
        names = self.spec.members if slow else self.spec.fast
        history = prepare_history(panel, rows, origin, self._settings(names), ages)
        view = View.of(history, self.spec)
        members = self._members(names, view, origin)
        actuals = history.effect.remove(self.panel.after(rows, origin, self.horizon)).ravel()
        stacked = StackingRows.of(view, view.forecasts(members), self.spec)
        stacked = replace(stacked, actuals=actuals)
        kept = np.random.default_rng(origin % 2**32).permutation(len(stacked))
        kept = kept[: round(self.effort * MOST_ROWS / _fewest_origins(panel.calendar))]
        series = max(WINDOW_ROWS // self.horizon, 1) * self.settings.has_totals
        whole = np.flatnonzero(np.isfinite(actuals[: series * self.horizon]))
        return stacked.take(np.sort(kept[np.isfinite(actuals[kept])])), stacked.take(whole)


def _fewest_origins(calendar: Calendar) -> int:
    """Daily data loses nothing with a share of them. Other data does."""
    is_daily = calendar.has_weekdays and not calendar.is_finer_than_daily
    return FEWEST_ORIGINS if is_daily else MOST_ORIGINS


def _known_at(cutoff: int, parts: list[StackingRows]) -> StackingRows:
    known = (part.origins + part.steps <= cutoff for part in parts)
    pairs = zip(parts, known, strict=True)
    return StackingRows.join([part if k.all() else part.take(k) for part, k in pairs])
