"""The calendar models at a cutoff, and what they would have forecast from earlier origins.

They cost too much to fit at every origin. Each is fitted once, and forecasts its own past without
the values that it is forecasting.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.engine.sampling import Size, sample_rows
from truecast.ensemble.spec import EnsembleSpec
from truecast.ensemble.stacking import StackingRows
from truecast.models import registry
from truecast.models.calendar.base import CalendarModel, Targets
from truecast.prepare.clock import WallClock
from truecast.prepare.history import prepare_history, years_of

SAMPLE = Size(series=2000, points=1_000_000, forecasts=10**9)


def learn_calendar_models(
    panel: Panel, cutoff: int, settings: ForecastSettings, spec: EnsembleSpec
) -> dict[str, CalendarModel]:
    """Those that suit the panel as it was then."""
    lengths = cutoff + 1 - panel.starts[panel.observed_at(cutoff)]
    models = {}
    for name in spec.calendar:
        model = registry.create(name, settings.model_options.get(name, {}))
        if isinstance(model, CalendarModel) and model.can_afford(lengths, panel.calendar):
            models[name] = model
    if not models:
        return {}
    long = settings.model_copy(update={"window": years_of(panel.calendar, settings)})
    rows = sample_rows(panel, cutoff, long, SAMPLE, cutoff)
    sample = WallClock(prepare_history(panel, rows, cutoff, settings)).view()
    learned = {}
    for name, model in models.items():
        with suppress(ValueError):  # the other members do without it
            learned[name] = model.learn(sample)
    return learned


def with_hindcasts(
    models: dict[str, CalendarModel],
    panel: Panel,
    cutoff: int,
    settings: ForecastSettings,
    past: StackingRows,
    most: int,
) -> StackingRows:
    """At most so many of the rows, with the models' quantiles."""
    if not models:
        return past
    alive = panel.observed_at(cutoff)
    chosen = alive[np.isin(panel.hashes[alive], past.series)]
    chosen = chosen[np.argsort(panel.hashes[chosen])]
    points = np.minimum(cutoff + 1 - panel.starts[chosen], years_of(panel.calendar, settings))
    chosen = chosen[np.cumsum(points) <= SAMPLE.points]
    kept = np.flatnonzero(np.isin(past.series, panel.hashes[chosen]))
    past = past.take(np.sort(np.random.default_rng(0).permutation(kept)[:most]))
    if not len(past):
        return replace(past, calendar=past.quantiles[:, None].repeat(len(models), axis=1))
    clock = WallClock(prepare_history(panel, chosen, cutoff, settings))
    rows, history = pd.Index(panel.hashes[chosen]).get_indexer(past.series), clock.view()
    origins, goals = (clock.from_end(rows, past.origins + steps) for steps in (0, past.steps))
    targets = Targets(rows, origins.clip(max=-1), (goals - origins).clip(1))
    each = [model.hindcast(history, targets) for model in models.values()]
    return replace(past, calendar=np.stack(each, axis=1))
