"""The engine's three stages on disk: prepare a plan, learn across series, forecast a shard."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from truecast.backtest import rivals
from truecast.backtest.block import Block, Tables
from truecast.backtest.fingerprint import fingerprint
from truecast.backtest.incumbent.matching import Incumbent
from truecast.backtest.issuing import Issue
from truecast.backtest.learning import Learned, School
from truecast.backtest.live import live_errors
from truecast.backtest.parallel import in_parallel
from truecast.backtest.plan import Schedule, blocks_of, ready
from truecast.backtest.rows import to_table
from truecast.backtest.store import atomically, load_panel, remembered, save_panel
from truecast.backtest.totals.means import Means
from truecast.backtest.totals.request import groups_of, spans_of
from truecast.backtest.totals.totalling import totals_at
from truecast.ensemble.lineup import Lineup
from truecast.ensemble.team import Team
from truecast.models.registry import entry, is_fast
from truecast.panel import Panel
from truecast.prepare.history import prepare_history
from truecast.settings import ForecastSettings
from truecast.tables import SCHEMAS

T = TypeVar("T")
RIVALS = "rivals"  # the one shard that is a set of models, not of series
BLOCKS_A_SHARD = 16


@dataclass(frozen=True)
class Plan(Schedule):
    notes: list[str]  # for the user
    folder: Path
    cache: Path
    keys: dict[int, str]  # by cutoff, the fingerprint of all that shapes its forecasts
    blocks: dict[str, list[range]]  # by shard

    @property
    def shards(self) -> list[str]:
        return [*self.blocks, RIVALS]

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def means(self) -> Means | None:
        """Kept only for totals."""
        is_wanted = self.settings.total_by or self.settings.total_over
        return Means(self.folder / "means") if is_wanted else None

    def panel(self, rows: range | None = None) -> Panel:
        return load_panel(self.folder / "series.arrow", None if rows is None else np.asarray(rows))

    def remember(self, cutoff: int, name: str, compute: Callable[[], T]) -> T:
        return remembered(self.cache / f"{self.keys[cutoff]}-{name}.pickle", compute)

    def learned(self, cutoff: int) -> Learned:
        return pickle.loads((self.cache / f"{self.keys[cutoff]}-learned.pickle").read_bytes())


def prepare(
    panel: Panel, settings: ForecastSettings, folder: Path, cache: Path, shards: int | None = None
) -> Plan:
    groups = groups_of(panel, settings)  # before a column that no model needs is dropped
    panel, notes = ready(panel, settings)
    incumbent = Incumbent.of(settings.against, panel, settings) if settings.against else None
    schedule = Schedule.of(panel, settings, incumbent.cutoffs if incumbent else None)
    if spans_of(settings, schedule.horizon) or settings.total_by:
        with atomically(folder / "groups.pickle") as draft:
            groups.loc[panel.ids].to_pickle(draft)
    save_panel(panel, folder / "series.arrow")
    blocks = blocks_of(panel, schedule)
    count = min(shards or -(-len(blocks) // BLOCKS_A_SHARD), len(blocks))
    shares = np.array_split(np.arange(len(blocks)), count)
    plan = Plan(
        **vars(schedule),
        notes=notes + (incumbent.notes if incumbent else []),
        folder=folder,
        cache=cache,
        keys={c: fingerprint(panel, settings, c) for c in (*schedule.cutoffs, schedule.end)},
        blocks={f"shard_{n:04}": [blocks[i] for i in share] for n, share in enumerate(shares)},
    )
    _write(plan, "incumbent", incumbent.tables if incumbent else [])
    return plan


def learn(plan: Plan, published: Path | None = None) -> dict[str, int | str]:
    """`published` is the folder of forecasts that earlier runs published."""
    school, lineup = School(plan.panel(), plan.settings), Lineup.of(plan.settings)
    live = live_errors(school.panel, plan.end, plan.settings, published)
    reused = sum(any(plan.cache.glob(f"{plan.keys[c]}-learned.*")) for c in plan.cutoffs)

    def at(cutoff: int) -> Learned:
        feedback = live if cutoff == plan.end else None
        return plan.remember(cutoff, "learned", partial(school.learn, cutoff, feedback))

    with in_parallel(plan.settings, school.panel) as each:
        learned = dict(zip(plan.keys, each(at, plan.keys), strict=True))
    choices = [
        (cutoff, tier, choice.model, choice.reason)
        for cutoff, lesson in learned.items()
        for tier, choice in lesson.forecaster.choices.items()
    ]
    tables = {"choices": choices, "candidates": _candidates(plan.settings)}
    frames = {name: pd.DataFrame(tables.get(name), columns=SCHEMAS[name].names) for name in SCHEMAS}
    _write(
        plan,
        "pooled",
        ((n, to_table(n, dict(f.items()), plan.calendar)) for n, f in frames.items()),
    )
    combiner = learned[plan.end].forecaster.combiner
    return {
        "published": lineup.published,
        "members": ", ".join([*lineup.fast, *lineup.slow]),
        "combiner": "learned" if combiner.networks else "fixed",
        "cutoffs_reused": reused,
    }


def forecast_shard(plan: Plan, shard: str) -> dict[str, int | str]:
    def work() -> dict[str, int]:
        return _write(plan, shard, _rivals(plan) if shard == RIVALS else _series(plan, shard))

    marker = plan.folder / "finished" / shard
    was_finished = marker.exists()
    return {**remembered(marker, work), "status": "reused" if was_finished else "computed"}


def add_up(plan: Plan) -> dict[str, int]:
    """The totals, once every shard has been forecast."""
    if not (means := plan.means):
        return {}
    panel, groups = plan.panel(), pd.read_pickle(plan.folder / "groups.pickle")

    def tables() -> Tables:
        for cutoff in plan.keys:
            name = "totals" if cutoff == plan.end else "total_backtests"
            for columns in totals_at(cutoff, means.at(cutoff), panel, groups, plan):
                table = to_table(name, columns, plan.calendar)
                yield name, table if name == "totals" else table.filter(~np.isnan(columns["y"]))

    return remembered(plan.folder / "finished" / "totals", lambda: _write(plan, "totals", tables()))


def _series(plan: Plan, shard: str) -> Tables:
    learned = {cutoff: plan.learned(cutoff) for cutoff in plan.keys}

    def work(rows: range) -> list[tuple[str, pa.Table]]:
        def recall(cutoff: int, name: str, compute: Callable[[], Issue]) -> Issue:
            issued = plan.remember(cutoff, name, compute)
            if plan.means:
                plan.means.keep(cutoff, rows, issued.candidates[0].outlook.mean)
            return issued

        block = Block(plan.panel(rows), plan)
        backtests = [t for c in plan.cutoffs for t in block.backtest(c, learned[c], recall)]
        latest = list(block.forecast(learned[plan.end]))
        if plan.means:
            means = dict(latest)["forecasts"]["mean"].to_numpy()
            plan.means.keep(plan.end, rows, means.reshape(len(rows), -1))
        return [*backtests, *latest]

    blocks = plan.blocks[shard]
    with in_parallel(plan.settings, plan.panel(range(blocks[0].start, blocks[-1].stop))) as each:
        for tables in each(work, blocks):
            yield from tables


def _rivals(plan: Plan) -> Tables:
    panel, compared = plan.panel(), Lineup.of(plan.settings).compared
    for cutoff in plan.cutoffs:
        learned = plan.learned(cutoff)
        models = {name: model for name, model in learned.others.models.items() if name in compared}
        rows = pd.Index(panel.hashes).get_indexer(learned.sampled)
        sample = prepare_history(panel, rows, cutoff, plan.settings)
        compare = partial(
            rivals.compare, Team(models, learned.others.limits), sample, plan.settings
        )
        yield from Block(panel, plan).scored(
            plan.remember(cutoff, RIVALS, compare), sample, rows, cutoff
        )


def _candidates(settings: ForecastSettings) -> list[tuple[str, str, bool, str]]:
    lineup = Lineup.of(settings)
    first, *others = dict.fromkeys([settings.interval_method, *settings.compare_intervals])
    candidates: list[tuple[str, str, bool, str]] = [(lineup.published, first, True, "all")]
    candidates += [(lineup.published, method, False, "sample") for method in others]
    for name in lineup.compared:
        is_whole = is_fast(name) or (name in lineup.slow and name not in settings.limits)
        candidates.append(
            (name, entry(name).interval_method, False, "sample" if is_whole else "few")
        )
    return candidates


def _write(plan: Plan, part: str, tables: Iterable[tuple[str, pa.Table]]) -> dict[str, int]:
    """One Parquet file for each table, and the count of its rows."""
    counts: Counter[str] = Counter()
    writers: dict[str, pq.ParquetWriter] = {}
    with ExitStack() as stack:
        for name, table in tables:
            if name not in writers:
                draft = stack.enter_context(atomically(plan.results / name / f"{part}.parquet"))
                text = [field.name for field in table.schema if field.type != pa.float64()]
                writer = pq.ParquetWriter(
                    draft, table.schema, use_dictionary=text, compression="none"
                )
                writers[name] = stack.enter_context(writer)
            writers[name].write_table(table)
            counts[name] += len(table)
    return dict(counts)
