"""The engine's work on disk: plan, fit, forecast each shard, and add up."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from truecast.core import progress
from truecast.core.columns import Tables, from_rows
from truecast.core.errors import InputError
from truecast.core.files import load_pickle, save_pickle
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings, reading_of
from truecast.engine.benchmarks import backtest_benchmarks
from truecast.engine.cache import Cache
from truecast.engine.fingerprint import fingerprint
from truecast.engine.forecaster import Forecaster
from truecast.engine.new_items.forecasts import NewItems
from truecast.engine.new_items.peers import Catalogue
from truecast.engine.parallel import blocks_of, map_blocks
from truecast.engine.plan import BacktestPlan, require_future
from truecast.hierarchy.groups import Groups
from truecast.hierarchy.spans import check_spans
from truecast.models.registry import entry, is_fast
from truecast.planning.incumbent.matching import Incumbent
from truecast.planning.orders import Orders
from truecast.planning.overrides import Overrides
from truecast.prepare.stockouts import without_stockouts
from truecast.runner.live import Published, live_errors
from truecast.runner.shards import BENCHMARKS, Shards
from truecast.runner.totals import totals
from truecast.tables import SCHEMAS
from truecast.warehouse.folder import SHARD, TOTALS
from truecast.warehouse.store import has_new_items, load_panel

BLOCKS_A_SHARD = 32


def prepare(
    path: Path,
    settings: ForecastSettings,
    folder: Path,
    cache: Path,
    shard_count: int | None = None,
    live: Sequence[str] = (),
) -> tuple[Shards, list[str]]:
    """With notes for the user. `live` names the earlier runs that the intervals adapt to."""
    given = without_stockouts(load_panel(path))
    everyone = given.with_new_items()
    Groups.of(everyone, settings.total_by)  # a mistake should not wait for the shards to end
    incumbent = Incumbent.of(settings.against, given, settings) if settings.against else None
    plan = BacktestPlan.of(given, settings, incumbent.cutoffs if incumbent else None)
    check_spans(plan.end, plan.calendar, settings)
    notes = plan.notes + (Orders.of(everyone, plan).notes if settings.lead_time else [])
    if given.new_items:
        list(map(Catalogue(given, plan).like, range(len(given), len(everyone))))
    require_future(panel := plan.for_models(given), plan.horizon)
    progress.report(0.5)
    blocks = blocks_of(panel, plan.horizon)
    count = min(shard_count or -(-len(blocks) // BLOCKS_A_SHARD), len(blocks))
    shares = np.array_split(np.arange(len(blocks)), count)
    by_shard = {f"{SHARD}{n:04}": [blocks[i] for i in share] for n, share in enumerate(shares)}
    with progress.part(0.5, 0.9):
        keys = {c: fingerprint(panel, settings, c) for c in progress.in_turn(plan.cutoffs)}
    keys[plan.end] = fingerprint(panel, settings, plan.end, live)
    shards = Shards(plan, by_shard, path, folder, Cache(cache, keys))
    shards.write("incumbent", incumbent.tables if incumbent else [])
    return shards, notes + (incumbent.notes if incumbent else [])


def learn(shards: Shards, published: Published | None = None) -> dict[str, int | str]:
    plan, panel = shards.plan, shards.read()
    reused = sum(shards.cache.has(cutoff, "fit") for cutoff in plan.cutoffs)
    live = live_errors(panel, plan.end, plan.settings, published)
    cutoffs, benchmarks = [*plan.cutoffs, plan.end], plan.spec.benchmarks
    forecaster = Forecaster().fit_panel(panel, plan, cutoffs, benchmarks, shards.cache, live)
    save_pickle(shards.forecaster, forecaster)
    choices = [
        (cutoff, tier, choice.model, choice.reason)
        for cutoff, ensemble in forecaster.ensembles.items()
        for tier, choice in ensemble.choices.items()
    ]
    # Every table gets a file here, if only an empty one, so that readers always find its columns.
    rows: dict[str, list] = {"choices": choices, "candidates": _candidates(plan)}
    shards.write("pooled", ((n, from_rows(n, rows.get(n, []), plan.calendar)) for n in SCHEMAS))
    final = forecaster.ensembles[plan.end]
    return {
        "published": final.spec.published,
        "members": ", ".join([*final.spec.members, *final.calendar_models]),
        "combiner": "learned" if final.combiner.networks else "fixed",
        "cutoffs_reused": reused,
    }


def forecast_shard(shards: Shards, name: str) -> dict[str, int | str]:
    if (counts := shards.finished(name)) is not None:
        return {**counts, "status": "reused"}
    forecaster = _forecaster(shards)
    if name == BENCHMARKS:
        tables = backtest_benchmarks(forecaster.others, shards.read(), shards.plan, shards.cache)
    else:
        tables = _series(forecaster, shards, shards.blocks[name])
    return {**shards.finish(name, tables), "status": "computed"}


def add_up(shards: Shards) -> None:
    """The new items and the totals, once every shard has been forecast."""
    if shards.finished(TOTALS) is None:
        shards.finish(TOTALS, _new_items_and_totals(shards))


def _new_items_and_totals(shards: Shards) -> Tables:
    plan, new = shards.plan, {}
    if has_new_items(shards.panel) or reading_of(plan.settings).like:
        items = NewItems(shards.read(), plan)
        new = dict(items.forecasts(partial(_forecaster(shards).forecast_block, end=plan.end)))
        yield from (*new.items(), *items.backtests())
    if plan.settings.has_totals:
        yield from totals(shards, _forecaster(shards), new.get("forecasts"))


def read_overrides(shards: Shards, path: str) -> Overrides:
    panel = without_stockouts(load_panel(shards.panel)).with_new_items()
    return Overrides.read(path, panel, shards.plan)


def _series(forecaster: Forecaster, shards: Shards, blocks: list[range]) -> Tables:
    def work(block: Panel) -> Tables:
        yield from forecaster.backtest_block(block, shards.cache)
        yield from forecaster.predict_block(block, shards.plan.end)

    first = blocks[0].start
    own = [range(block.start - first, block.stop - first) for block in blocks]
    panel = shards.read(np.arange(first, blocks[-1].stop))
    return map_blocks(work, panel, own, shards.plan.settings)


def _forecaster(shards: Shards) -> Forecaster:
    if (forecaster := load_pickle(shards.forecaster)) is None:
        raise InputError("The pooled learning is not in hand. Run all the steps.")
    return forecaster


def _candidates(plan: BacktestPlan) -> list[tuple[str, str, bool, str]]:
    spec, settings = plan.spec, plan.settings
    first, *others = spec.interval_methods
    candidates = [(spec.published, first, True, "all")]
    candidates += [(spec.published, method, False, "sample") for method in others]
    for name in spec.compared:
        is_whole = is_fast(name) or (name in spec.slow and name not in settings.limits)
        reach = "sample" if is_whole else "few"
        candidates.append((name, entry(name).interval_method, False, reach))
    return candidates
