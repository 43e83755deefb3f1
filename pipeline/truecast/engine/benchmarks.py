"""The leaderboard's other models: fast ones on the sample, slow ones on what a budget buys."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core import progress
from truecast.core.columns import Tables
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.engine.cache import NO_CACHE, Cache
from truecast.engine.parallel import in_threads, workers_for
from truecast.engine.plan import BacktestPlan
from truecast.engine.rows import backtest_tables, fallback_table
from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.postprocessing import postprocess
from truecast.ensemble.spec import BASELINE
from truecast.models.forecast import Forecast
from truecast.models.registry import entry, is_fast
from truecast.prepare.history import History, prepare_history

AUTO_ETS_COST = 70  # budgets are counted in its fits
PRESET_BUDGET, GENEROUS_BUDGET = 7, 500
A_FEW, FOR_A_FEW = 8, 8  # so few series get so many budgets, if that buys them all and so a rank


def backtest_benchmarks(
    fitted: dict[int, BaseModels], panel: Panel, plan: BacktestPlan, cache: Cache = NO_CACHE
) -> Tables:
    settings = plan.settings

    def backtest(
        models: BaseModels, sample: History, name: str
    ) -> tuple[Forecast, pa.Table] | None:
        if not len(rows := _affordable(name, sample, models, settings)):
            return None
        history = sample if len(rows) == len(sample) else sample.take(rows)
        workers = workers_for([name], history.panel, passes=len(plan.sampled))
        with nullcontext() if is_fast(name) else workers:
            forecast = models.predict(name, history)
        made = replace(postprocess(forecast, history, name), rows=rows)
        return made, fallback_table({name: forecast}, history)

    def predict(models: BaseModels, sample: History) -> list[tuple[Forecast, pa.Table]]:
        work, names = partial(backtest, models, sample), models.models
        with in_threads("blas") as each:  # the fast models go on beside the slow ones
            fast = each(work, filter(is_fast, names))
            slow = [work(name) for name in names if not is_fast(name)]
            return [*filter(None, [*fast, *slow])]

    for cutoff, hashes in progress.track(plan.sampled.items(), len(plan.sampled)):
        sampled = pd.Index(panel.hashes).get_indexer(hashes)
        sample = prepare_history(panel, sampled, cutoff, settings)
        work = partial(predict, fitted[cutoff], sample)
        made = cache.get(cutoff, "benchmarks", work)
        actuals = panel.after(sampled, cutoff, plan.horizon)
        forecasts = [forecast for forecast, _ in made]
        yield from backtest_tables(forecasts, sample, actuals, settings.tolerance)
        yield from (("fallbacks", table) for _, table in made)


def _affordable(
    name: str, sample: History, models: BaseModels, settings: ForecastSettings
) -> np.ndarray:
    """The leading rows of the sample. A model that the user named gets at least one."""
    is_named = name in settings.compare
    usual = GENEROUS_BUDGET if is_named else PRESET_BUDGET
    budget, rows = settings.budget or usual, np.flatnonzero(models.covers(name, sample))
    spent = np.cumsum(entry(name).costs(sample.y.lengths[rows], sample.season)) / AUTO_ETS_COST
    if len(rows) <= A_FEW and not settings.budget and (spent <= FOR_A_FEW * budget).all():
        return rows
    is_worth_one = is_named or spent[:1].sum() <= 2 * budget
    return rows[: max(int((spent <= budget).sum()), int(is_worth_one))]


def baseline_at(
    panel: Panel, rows: np.ndarray, cutoff: int, settings: ForecastSettings
) -> Forecast:
    history = prepare_history(panel, rows, cutoff, settings)
    forecast = BaseModels.fit({BASELINE: history}, settings, {}).predict(BASELINE, history)
    return postprocess(forecast, history, BASELINE)
