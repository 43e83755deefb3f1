"""The work after the shards, in a run with totals: reconcile, add up, and size the orders."""

from collections.abc import Iterator

import pandas as pd
import pyarrow.parquet as pq

from truecast.core.columns import Tables
from truecast.engine.forecaster import Forecaster
from truecast.engine.rows import unreconciled
from truecast.hierarchy.blocks import Block
from truecast.hierarchy.dependence import Dependence
from truecast.hierarchy.group_forecasts import GroupForecasts
from truecast.hierarchy.groups import Groups
from truecast.hierarchy.reconciler import Hierarchy, Reconciler
from truecast.hierarchy.totals import series_totals
from truecast.planning.orders import Orders
from truecast.runner.shards import Shards
from truecast.warehouse.store import load_panel


def totals(shards: Shards, forecaster: Forecaster) -> Tables:
    """The published forecast's own rows too, which the shards held back."""
    plan, given = shards.plan, load_panel(shards.panel)
    panel, groups = plan.for_models(given), Groups.of(given, plan.settings.total_by)
    ids, hierarchy = pd.Index(panel.ids, dtype=object), None
    orders = Orders.of(given, plan) if plan.settings.lead_time else None
    if len(groups):
        forecasts = GroupForecasts.fit(panel, groups, plan, shards.cache.folder)
        hierarchy = Hierarchy(panel, plan, groups, forecasts)

    def blocks(cutoff: int) -> Iterator[Block]:
        """As the shards wrote them, so that no sum depends on how many shards there were."""
        for path in sorted((shards.results / unreconciled(cutoff)).glob("*.parquet")):
            with pq.ParquetFile(path) as file:
                for table in map(file.read_row_group, range(file.num_row_groups)):
                    yield Block.of(table, panel, ids, cutoff, plan.horizon)

    for cutoff in [*plan.cutoffs, plan.end]:
        windows = forecaster.ensembles[cutoff].windows
        assert windows is not None, "a run with totals keeps them"
        dependence = Dependence(windows, cutoff)
        reconciler = hierarchy and Reconciler(hierarchy, cutoff, blocks(cutoff))
        for block in blocks(cutoff):
            block = reconciler.reconcile(block) if reconciler else block
            if cutoff == plan.end:
                yield "forecasts", block.table
            else:
                yield "backtests", block.table.filter(block.table["y"].is_valid())
            yield from series_totals(block, dependence, plan)
            yield from orders.demand(block, dependence) if orders else []
        yield from reconciler.tables(dependence) if reconciler else []
    yield from orders.stock_table() if orders else []
