"""The work after the shards, in a run with totals: reconcile, add up, and size the orders."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from truecast.core import progress
from truecast.core.columns import Tables
from truecast.engine.forecaster import Forecaster
from truecast.engine.parallel import in_threads
from truecast.engine.rows import unreconciled
from truecast.hierarchy.blocks import Block, Moments
from truecast.hierarchy.dependence import Comonotonic, Dependence
from truecast.hierarchy.group_forecasts import GroupForecasts
from truecast.hierarchy.groups import Groups
from truecast.hierarchy.reconciler import Hierarchy, Reconciler
from truecast.hierarchy.totals import series_totals
from truecast.planning.orders import Orders
from truecast.prepare.stockouts import without_stockouts
from truecast.runner.shards import Shards
from truecast.warehouse.store import load_panel


def totals(shards: Shards, forecaster: Forecaster, new: pa.Table | None) -> Tables:
    """The published forecast's own rows too, which the shards held back.

    `new` holds the forecasts of the new items.
    """
    plan, given = shards.plan, without_stockouts(load_panel(shards.panel)).with_new_items()
    panel, groups = plan.for_models(given), Groups.of(given, plan.settings.total_by)
    ids, hierarchy = pd.Index(panel.ids, dtype=object), None
    ids.get_indexer(ids[:1])  # builds its lookup table, which threads must not race to do
    orders = Orders.of(given, plan) if plan.settings.lead_time else None
    if len(groups):
        forecasts = GroupForecasts.fit(panel, groups, plan, shards.cache.folder)
        hierarchy = Hierarchy(panel, plan, groups, forecasts)

    def map_blocks[T](cutoff: int, work: Callable[[Block], T]) -> Iterator[T]:
        """As the shards wrote them, so that no sum depends on how many shards there were."""

        def read(path: Path, metadata: pq.FileMetaData, number: int) -> T:
            with pq.ParquetFile(path, metadata=metadata) as file:
                table = file.read_row_group(number, use_threads=False)
            return work(Block.of(table, panel, ids, cutoff, plan.horizon))

        for path in sorted((shards.results / unreconciled(cutoff)).glob("*.parquet")):
            metadata = pq.read_metadata(path)
            with in_threads() as each:
                yield from each(partial(read, path, metadata), range(metadata.num_row_groups))

    for cutoff in progress.track([*plan.cutoffs, plan.end], len(plan.cutoffs) + 1):
        windows = forecaster.ensembles[cutoff].windows
        assert windows is not None, "a run with totals keeps them"
        dependence = Dependence(windows, cutoff, windows.is_count)
        reconciler = hierarchy and Reconciler(hierarchy, cutoff, map_blocks(cutoff, Moments.of))
        for block in map_blocks(cutoff, reconciler.reconcile if reconciler else lambda x: x):
            if reconciler:
                reconciler.add(block)
            if cutoff == plan.end:
                yield "forecasts", block.table
            else:
                yield "backtests", block.table.filter(block.table["y"].is_valid())
            yield from series_totals(block, dependence, plan)
            yield from orders.demand(block, dependence) if orders else []
        if new is not None and cutoff == plan.end:
            block = Block.of(new, panel, ids, cutoff, plan.horizon)
            if reconciler:
                reconciler.add_new_items(block)
            yield from series_totals(block, Comonotonic(), plan)
            yield from orders.demand(block, Comonotonic()) if orders else []
        yield from reconciler.tables(dependence) if reconciler else []
    yield from orders.stock_table() if orders else []
