"""The tables that each kind of shard yields."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import pyarrow as pa

from truecast.backtest import rivals
from truecast.backtest.block import Block, Tables
from truecast.backtest.issuing import Issue
from truecast.backtest.parallel import in_parallel
from truecast.backtest.plan import RIVALS, Plan
from truecast.ensemble.lineup import Lineup
from truecast.ensemble.team import Team
from truecast.prepare.history import prepare_history


def of_series(plan: Plan, shard: str) -> Tables:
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


def of_rivals(plan: Plan) -> Tables:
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
