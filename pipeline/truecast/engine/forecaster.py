"""The engine's front door, which Python, the command line, Dagster and Dask all go through."""

import hashlib
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from truecast.charts.picture import Picture
from truecast.core import progress
from truecast.core.columns import Tables
from truecast.core.errors import InputError
from truecast.core.fallbacks import fallback_notes
from truecast.core.panel import Panel
from truecast.engine import saving
from truecast.engine.benchmarks import backtest_benchmarks
from truecast.engine.cache import NO_CACHE, Cache
from truecast.engine.description import describe, describe_origin
from truecast.engine.details import details
from truecast.engine.drivers import drivers
from truecast.engine.fingerprint import source_digest
from truecast.engine.frames import FrameSettings, TrainingFrame
from truecast.engine.late import have_stopped, later_forecasts
from truecast.engine.new_items.forecasts import NewItems
from truecast.engine.parallel import blocks_of, in_parallel, map_blocks
from truecast.engine.plan import BacktestPlan, require_future
from truecast.engine.plotting import picture_of, row_of
from truecast.engine.rows import (
    backtest_table,
    backtest_tables,
    fallback_table,
    forecast_table,
    unreconciled,
)
from truecast.engine.trainer import Trainer
from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.model import Ensemble
from truecast.intervals import Uncalibrated
from truecast.models.forecast import Forecast
from truecast.prepare.history import History, prepare_history
from truecast.prepare.profile import volumes

_BACKTEST_ORDER = ["model", "interval_method", "unique_id", "cutoff", "step"]


class Forecaster:
    """Forecasts the series in a pandas, polars or Arrow frame, with calibrated quantiles.

    Keywords are the reading and forecasting settings, such as `known="price"` or `id=["a", "b"]`.
    """

    plan: BacktestPlan
    code = ""  # a digest of the code that fitted it

    def __init__(self, horizon: int | None = None, **settings: Any) -> None:
        self.settings = FrameSettings.of({"horizon": horizon, **settings})
        self.ensembles: dict[int, Ensemble] = {}  # by cutoff
        self.others: dict[int, BaseModels] = {}  # the benchmarks, and at the end the diagnosed
        self._frame: TrainingFrame | None = None

    def __repr__(self) -> str:
        given = self.settings.model_dump(exclude_defaults=True)
        return f"Forecaster({', '.join(f'{name}={value!r}' for name, value in given.items())})"

    def fit(self, frame: Any) -> Self:
        """Learn how to combine the base models, and calibrate the intervals."""
        training = TrainingFrame.of(frame, self.settings)
        plan = BacktestPlan.of(training.panel, self.settings)
        self.fit_panel(plan.for_models(training.panel), plan, [plan.end])
        self._frame = training
        _warn(plan.notes)
        return self

    def predict(self, frame: Any = None) -> pd.DataFrame:
        """The rows of `forecasts`: for the fitted data, for newer data, or for another plan."""
        panel = self._panel_of(frame)
        # The other tables describe the series, and take time.
        end = panel.common_end
        tables = [*self._by_block(lambda block: islice(self.predict_block(block, end), 2), panel)]
        _warn(fallback_notes(_gather(tables, "fallbacks"), len(panel)))
        return _gather([*tables, *self.predict_new_items(panel)], "forecasts").to_pandas()

    def explain(self, frame: Any = None) -> pd.DataFrame:
        """The rows of `drivers`, for every series. `frame` is as in `predict`."""
        panel = self._panel_of(frame)
        tables = self._by_block(lambda b: self.predict_block(b, panel.common_end, -np.inf), panel)
        return _gather([*tables, *self.predict_new_items(panel)], "drivers").to_pandas()

    def cross_validate(self, origins: int | None = None) -> pd.DataFrame:
        """The rows of `backtests`, for this model and for any that `compare` names."""
        given = self.settings.model_dump(exclude_unset=True)
        settings = FrameSettings.of(given if origins is None else given | {"origins": origins})
        plan = BacktestPlan.of(self._training.panel, settings)
        if not plan.cutoffs:
            raise InputError("The history is too short for a backtest.")
        panel = plan.for_models(self._training.panel)
        named = [name for name in plan.spec.benchmarks if name in settings.compare]
        past = Forecaster().fit_panel(panel, plan, plan.cutoffs, named)
        tables = list(past._by_block(past.backtest_block, panel))
        tables += backtest_benchmarks(past.others, panel, plan) if named else []
        tables += NewItems(panel, plan).backtests() if panel.new_items else []
        rows = _gather(tables, "backtests").to_pandas()
        rows = rows[rows.model.isin([plan.spec.published, *settings.compare])]
        return rows.sort_values(_BACKTEST_ORDER, ignore_index=True)

    def plot(self, unique_id: Any = None, frame: Any = None) -> Picture:
        """One series' recent history, its forecast and its drivers. `frame` is as in `predict`."""
        panel = self._panel_of(frame)
        ids = np.append(panel.ids, panel.new_items.ids if panel.new_items else [])
        if (row := row_of(ids, unique_id)) >= len(panel):
            return picture_of(ids[row], dict(self.predict_new_items(panel)))
        neighbours = np.arange(max(row - 1, 0), min(row + 2, len(panel)))  # one may be its partner
        tables = self.predict_block(panel.take(neighbours), panel.common_end, -np.inf)
        return picture_of(ids[row], dict(tables))

    def save(self, path: str | Path) -> None:
        """To one file, with the frame that it was fitted on."""
        _ = self._training
        saving.save(self, Path(path).expanduser())

    @staticmethod
    def load(path: str | Path) -> Forecaster:
        """The file is a pickle, which can run code: load only those that you trust."""
        return saving.load(Path(path).expanduser())

    # The same steps on a panel and its blocks. Those above are made of them, and so is a run.

    def fit_panel(
        self,
        panel: Panel,
        plan: BacktestPlan,
        cutoffs: list[int],
        benchmarks: Sequence[str] = (),
        cache: Cache = NO_CACHE,
        live: Uncalibrated | None = None,
        effort: float = 1.0,
    ) -> Self:
        """At each cutoff, on the data up to it. `live` errors adapt the final intervals."""
        trainer = Trainer(panel, plan.settings, effort)
        diagnosed = [name for name in trainer.spec.diagnosed if name not in trainer.spec.members]

        def fit(cutoff: int) -> tuple[Ensemble, BaseModels]:
            others, errors = (diagnosed, live) if cutoff == plan.end else (benchmarks, None)
            # The ensemble is cached apart: today's final one is tomorrow's backtest.
            ensemble = cache.get(cutoff, "fit", partial(trainer.ensemble, cutoff, errors))
            role = "diagnosed" if cutoff == plan.end else "compared"
            return ensemble, cache.get(cutoff, role, partial(trainer.base_models, others, cutoff))

        with in_parallel(plan.settings, panel) as each:
            with progress.part(0, 0.5):
                trainer.prefetch([c for c in cutoffs if not cache.has(c, "fit")], each)
            with progress.part(0.5, 1):
                fits = list(progress.track(each(fit, cutoffs), len(cutoffs)))
        self.plan, self.code = plan, source_digest()
        self.ensembles, self.others = (
            dict(zip(cutoffs, x, strict=True)) for x in zip(*fits, strict=True)
        )
        return self

    def predict_block(self, block: Panel, end: int, explained_above: float | None = None) -> Tables:
        """Each series' forecast from its own last value, and then its description.

        All but those that have stopped reach a horizon past the whole panel's `end`.
        """
        plan, (table, history, published) = self.plan, self._forecast(block, end)
        yield unreconciled(end) if plan.settings.has_totals else "forecasts", table
        yield "fallbacks", fallback_table(published.members, history)
        yield from describe(history, block, published, plan, end)
        fitted = self.ensembles[plan.end], self.others[plan.end]
        yield from details(history, published, *fitted, plan.settings)
        least = plan.explained_above if explained_above is None else explained_above
        is_large = volumes(block.y, history.season) > least
        if is_large.any():
            rows = np.flatnonzero(is_large | plan.is_paired)
            own = table.filter(pc.is_in(table["unique_id"], pa.array(block.ids[rows], pa.string())))
            again = partial(self.forecast_block, end=end)
            yield "drivers", drivers(block.take(rows), history.take(rows), own, again)

    def forecast_block(self, block: Panel, end: int) -> pa.Table:
        """Only its rows of `forecasts`."""
        return self._forecast(block, end)[0]

    def predict_new_items(self, panel: Panel) -> Tables:
        if panel.new_items:
            forecast = partial(self.forecast_block, end=panel.common_end)
            yield from NewItems(panel, self.plan).forecasts(forecast)

    def backtest_block(self, block: Panel, cache: Cache = NO_CACHE) -> Tables:
        """The forecast at each cutoff, of the series that have a value there."""
        plan = self.plan

        def predict(ensemble: Ensemble, history: History) -> tuple[list[Forecast], pa.Table]:
            published, *others = ensemble.predict(history)
            sampled = [forecast.where(plan.is_sampled(history)) for forecast in others]
            fallbacks = fallback_table(published.members, history)
            return [replace(published, members={}), *sampled], fallbacks

        for cutoff in plan.cutoffs:
            if len(rows := block.observed_at(cutoff)):
                history = prepare_history(block, rows, cutoff, plan.settings)
                name = hashlib.sha256(history.panel.hashes.data).hexdigest()[:24]
                work = partial(predict, self.ensembles[cutoff], history)
                forecasts, fallbacks = cache.get(cutoff, name, work)
                actuals = block.after(rows, cutoff, plan.horizon)
                tolerance, held = plan.settings.tolerance, plan.settings.has_totals
                if held:  # totals need the steps that no actual has met, too
                    whole = backtest_table(forecasts[0], history, actuals, tolerance)
                    yield unreconciled(cutoff), whole
                yield from backtest_tables(forecasts[held:], history, actuals, tolerance)
                yield from describe_origin(history, block, forecasts[0], plan)
                yield "fallbacks", fallbacks

    def _forecast(self, block: Panel, end: int) -> tuple[pa.Table, History, Forecast]:
        plan, ensemble = self.plan, self.ensembles[self.plan.end]
        history = prepare_history(block, np.arange(len(block)), None, plan.settings)
        published, *_ = ensemble.predict(history)
        late = np.where(have_stopped(block, end, plan.settings), 0, end - block.ends).clip(0)
        later = later_forecasts(block, late, published, ensemble, plan.settings)
        return forecast_table(published, history, later, end, plan), history, published

    @property
    def _training(self) -> TrainingFrame:
        if self._frame is None:
            raise InputError("This Forecaster has not been fitted. Call fit(frame) first.")
        return self._frame

    def _panel_of(self, frame: Any) -> Panel:
        panel = self._training.panel if frame is None else self._training.read_like(frame)
        panel = self.plan.for_models(panel)
        require_future(panel, self.plan.horizon)
        return panel

    def _by_block(self, work: Callable[[Panel], Tables], panel: Panel) -> Tables:
        return map_blocks(work, panel, blocks_of(panel, self.plan.horizon), self.plan.settings)


def _gather(tables: list[tuple[str, pa.Table]], name: str) -> pa.Table:
    return pa.concat_tables(table for each, table in tables if each == name)


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
