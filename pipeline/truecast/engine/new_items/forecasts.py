"""A new item's forecast is its peers', under its own plan, times the ratios of earlier launches."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from truecast.core.columns import Columns, Tables, to_map, to_table
from truecast.core.distribution import confidence, mean_of
from truecast.core.panel import Panel
from truecast.engine.drivers import BASELINE
from truecast.engine.late import have_stopped
from truecast.engine.new_items.launches import Launches
from truecast.engine.new_items.peers import Catalogue, Peers
from truecast.engine.plan import BacktestPlan
from truecast.engine.rows import last_rows
from truecast.prepare.profile import are_counts
from truecast.tables import QUANTILES, SCHEMAS

NEW = "new"  # their tier and their status
ITEMS_AT_ONCE = 100


class NewItems:
    def __init__(self, panel: Panel, plan: BacktestPlan) -> None:
        self.panel, self.plan, self.end = panel, plan, panel.common_end
        self.catalogue = Catalogue(panel, plan)
        self.launches = Launches.of(self.catalogue)
        self.is_count = are_counts(panel.y)

    def forecasts(self, forecast: Callable[[Panel], pa.Table]) -> Tables:
        """With their rows of `series` and `drivers`. `forecast` is that of a block."""
        if (new := self.panel.new_items) is None:
            return
        plan, rows = self.plan, np.arange(len(new))
        peers = [self.catalogue.peers(len(self.panel) + row, self.end) for row in range(len(new))]
        parts = np.array_split(rows, -(-len(new) // ITEMS_AT_ONCE))
        means = np.concatenate([self._of_peers(new, part, peers, forecast) for part in parts])
        ages = self.end + 1 + np.arange(plan.horizon) - new.starts[:, None]
        ratios = np.array([self.launches.ratios(self.end, is_named) for is_named in (False, True)])
        kinds = np.array([each.is_named for each in peers], int)
        means *= ages >= 0
        quantiles = means[..., None] * ratios[kinds[:, None], ages.clip(0, plan.horizon - 1)]
        is_count = np.array([self.is_count[each.rows].all() for each in peers])
        columns = self._columns(new.ids, np.full(len(new), self.end), quantiles, is_count)
        is_tried = self.launches.is_real.any()
        yield "forecasts", to_table("forecasts", columns | {"is_verified": is_tried}, plan.calendar)
        profile = self._profile("series", columns, is_count)
        profile |= {"first_ds": new.starts, "last_ds": self.end, "length": 0, "filled": 0}
        profile |= {"status": NEW, "verdict": "untested", "keys": to_map(new.keys, len(new))}
        yield "series", to_table("series", profile, plan.calendar)
        effects = columns | {"driver": BASELINE, "effect": columns["mean"]}
        yield "drivers", to_table("drivers", effects, plan.calendar)

    def backtests(self) -> Tables:
        """Each earlier launch from the period before it, with its peers at their usual level."""
        launches, plan = self.launches, self.plan
        # At the run's own cutoffs, one with zeros before its first sale is backtested already.
        is_tried = launches.is_real & ~np.isin(launches.cutoffs, plan.cutoffs)
        if not len(tried := np.flatnonzero(is_tried & launches.usual.any(axis=1))):
            return
        rows, cutoffs = launches.rows[tried], launches.cutoffs[tried]
        are_named = launches.is_named[tried].tolist()
        ratios = [*map(launches.ratios, cutoffs.tolist(), are_named, strict=True)]
        quantiles, is_count = launches.usual[tried, :, None] * ratios, self.is_count[rows]
        columns = self._columns(self.panel.ids[rows], cutoffs, quantiles, is_count)
        table = to_table(
            "backtests", columns | {"y": launches.actuals[tried].ravel()}, plan.calendar
        )
        yield "backtests", table.filter(table["y"].is_valid())
        profile = self._profile("origins", columns, is_count)
        profile |= {"cutoff": cutoffs, "is_sampled": False}
        yield "origins", to_table("origins", profile, plan.calendar)

    def _of_peers(
        self,
        new: Panel,
        part: np.ndarray,
        peers: list[Peers],
        forecast: Callable[[Panel], pa.Table],
    ) -> np.ndarray:
        """By item and step. Peers that have all stopped selling count at their usual level."""
        end, horizon = self.end, self.plan.horizon
        items = part.repeat([len(peers[row].rows) for row in part])
        rows, weights, scales = (np.concatenate([peers[row][k] for row in part]) for k in range(3))
        block = self.panel.take(rows)
        is_live = ~have_stopped(block, end, self.plan.settings) & (block.ends <= end)
        means = np.array([self.catalogue.usual(peers[row], end) for row in part])
        if len(live := np.flatnonzero(is_live & (self.catalogue.sizes(rows, end) > 0))):
            block, items, weights = block.take(live), items[live], weights[live]
            table = forecast(_under_plans(block, new, items, end + 1 + np.arange(horizon)))
            places = last_rows(table)[:, None] + np.arange(1 - horizon, 1)
            own = table["mean"].to_numpy()[places] * scales[live, None]
            for item in np.unique(items):
                means[item - part[0]] = np.average(own[items == item], 0, weights[items == item])
        return means

    def _columns(
        self, ids: np.ndarray, cutoffs: np.ndarray, quantiles: np.ndarray, is_count: np.ndarray
    ) -> Columns:
        plan, settings, is_count = self.plan, self.plan.settings, is_count.repeat(self.plan.horizon)
        quantiles = np.sort(quantiles.reshape(-1, len(QUANTILES)))
        is_open = quantiles.any(axis=1)  # the others are zero whatever the floor
        for bound, hold in ((settings.floor, np.maximum), (settings.cap, np.minimum)):
            if bound is not None:
                quantiles[is_open] = hold(quantiles[is_open], bound)
        means = mean_of(quantiles)
        quantiles[is_count] = np.rint(quantiles[is_count])
        steps = np.tile(np.arange(1, plan.horizon + 1), len(ids))
        return {
            "model": plan.spec.published,
            "interval_method": plan.spec.interval_methods[0],
            "unique_id": ids.repeat(plan.horizon),
            "tier": NEW,
            "cutoff": cutoffs.repeat(plan.horizon),
            "ds": cutoffs.repeat(plan.horizon) + steps,
            "step": steps,
            "mean": means,
            **dict(zip(QUANTILES, quantiles.T, strict=True)),
            "confidence": confidence(quantiles, is_count, settings.tolerance),
        }

    def _profile(self, table: str, columns: Columns, is_count: np.ndarray) -> Columns:
        """Null where it takes a history."""

        def by_item(name: str) -> np.ndarray:
            return columns[name].reshape(-1, self.plan.horizon)

        return dict.fromkeys(SCHEMAS[table].names, np.full(len(is_count), None)) | {
            "unique_id": by_item("unique_id")[:, 0],
            "tier": NEW,
            "demand_class": "no_demand",
            "volume": np.abs(by_item("mean")).mean(axis=1),
            "is_count": is_count,
            "confidence": by_item("confidence").mean(axis=1),
        }


def _under_plans(block: Panel, new: Panel, items: np.ndarray, periods: np.ndarray) -> Panel:
    """Each peer with its item's plan. A price carries over as a share of its median."""
    rows = np.arange(len(block))[:, None]
    for name in block.known:
        theirs, own = block.planned(name, rows, periods), new.planned(name, items[:, None], periods)
        usual, level = (np.median(x, axis=1, keepdims=True) for x in (theirs, own))
        is_amount = (usual > 0) & (own > 0).all(axis=1, keepdims=True)
        own = own * np.where(is_amount, usual / np.where(is_amount, level, 1), 1)
        block = block.replanned(name, rows, periods, own)
    return block
