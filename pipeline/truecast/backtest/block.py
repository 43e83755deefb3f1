"""All the work on one block of series: its backtests, its forecast and its description."""

import hashlib
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from truecast.backtest import rows as columns_of
from truecast.backtest.details import detail_columns
from truecast.backtest.issuing import Issue, issue
from truecast.backtest.learning import Learned
from truecast.backtest.rows import Columns
from truecast.backtest.schedule import Schedule
from truecast.diagnostics.replay import one_step_errors
from truecast.models.forecast import Forecast
from truecast.panel import Panel
from truecast.prepare.history import History, prepare_history

Tables = Iterator[tuple[str, pa.Table]]
# Given a cutoff and a name for some work at it, does the work or recalls it from an earlier run.
Memory = Callable[[int, str, Callable[[], Issue]], Issue]


@dataclass(frozen=True)
class Block:
    panel: Panel
    schedule: Schedule

    def backtest(self, cutoff: int, learned: Learned, memory: Memory) -> Tables:
        rows = self.panel.observed_at(cutoff)
        if not len(rows):
            return
        history = prepare_history(self.panel, rows, cutoff, self.schedule.settings)
        is_sampled = np.isin(history.panel.hashes, learned.sampled)

        def work() -> Issue:
            view = learned.forecaster.lineup.view(history)
            forecasts = learned.forecaster.team.forecast(view)
            return issue(learned.forecaster, view, forecasts, np.flatnonzero(is_sampled))

        issued = memory(cutoff, hashlib.sha256(history.panel.hashes.data).hexdigest()[:24], work)
        published, *_ = yield from self.scored(issued, history, rows, cutoff)
        whole = self.panel.between(rows, self.panel.starts[rows], cutoff)
        origins = columns_of.profile_columns(history, whole, published)
        yield self._table("origins", origins | {"cutoff": cutoff, "is_sampled": is_sampled})

    def scored(
        self, issued: Issue, history: History, rows: np.ndarray, cutoff: int
    ) -> Generator[tuple[str, pa.Table], None, list[Columns]]:
        """Each candidate beside the actuals, where there are any. Returns their columns, uncut."""
        actuals, every = self.panel.after(rows, cutoff, history.horizon), []
        for candidate in issued.candidates:
            columns = columns_of.forecast_columns(
                candidate, history, self.schedule.settings.tolerance
            )
            y = actuals[candidate.rows].ravel()
            name, table = self._table("backtests", columns | {"y": y})
            yield name, table.filter(~np.isnan(y))
            every.append(columns)
        yield self._table("fallbacks", columns_of.failure_columns(issued, history))
        return every

    def forecast(self, learned: Learned) -> Tables:
        settings, forecaster = self.schedule.settings, learned.forecaster
        everyone = np.arange(len(self.panel))
        history = prepare_history(self.panel, everyone, None, settings)
        view = forecaster.lineup.view(history)
        forecasts = forecaster.team.forecast(view)
        issued = issue(forecaster, view, forecasts, everyone[:0])
        published = columns_of.forecast_columns(issued.candidates[0], history, settings.tolerance)
        is_verified = published["step"] <= self.schedule.verified_steps
        yield self._table("forecasts", published | {"is_verified": is_verified})
        yield self._table("fallbacks", columns_of.failure_columns(issued, history))
        yield from self._describe(history, published)
        # Details are of the series as given, not of a view with its covariates netted out.
        yield from self._details(learned, history, forecasts if view is history else {})

    def _describe(self, history: History, published: Columns) -> Tables:
        panel, settings = self.panel, self.schedule.settings
        profile = columns_of.profile_columns(history, panel, published)
        yield self._table(
            "series", profile | columns_of.series_columns(history, panel, self.schedule.end)
        )
        if len(history.y.values) < len(panel.y.values):
            unbounded = settings.model_copy(update={"window": int(panel.y.lengths.max())})
            history = prepare_history(panel, np.arange(len(panel)), None, unbounded)
        yield self._table("observations", columns_of.observation_columns(history))

    def _details(self, learned: Learned, history: History, made: dict[str, Forecast]) -> Tables:
        members, diagnosed = learned.forecaster.team, learned.forecaster.lineup.diagnosed
        named = filter(members.models.get, self.schedule.settings.models)
        for name in dict.fromkeys([*named, *diagnosed]):
            predict = partial((members if name in members.models else learned.others).predict, name)
            forecast = made.get(name) or predict(history)
            if name in diagnosed and forecast.residuals is None:
                forecast = replace(forecast, residuals=one_step_errors(predict, history))
            for table, columns in detail_columns(name, history, forecast, name in diagnosed):
                yield self._table(table, columns)

    def _table(self, name: str, columns: Columns) -> tuple[str, pa.Table]:
        return name, columns_of.to_table(name, columns, self.schedule.calendar)
