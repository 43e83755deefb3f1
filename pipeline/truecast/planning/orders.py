"""Each series' demand over its lead time, from which dbt works out the orders."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from truecast.core.columns import Tables, to_table
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.wording import quoted
from truecast.engine.benchmarks import baseline_at
from truecast.engine.late import have_stopped
from truecast.engine.plan import BacktestPlan
from truecast.ensemble.spec import BASELINE
from truecast.hierarchy.blocks import Block
from truecast.hierarchy.dependence import Dependence
from truecast.hierarchy.sums import Sums
from truecast.planning.stock import ROLES, read_stock
from truecast.prepare.profile import are_whole
from truecast.tables import QUANTILES

USUAL_SERVICE_LEVEL = 0.95


@dataclass(frozen=True)
class Orders:
    panel: Panel
    plan: BacktestPlan
    lead_times: np.ndarray  # by series. Only one that has stopped may lack it
    service_levels: np.ndarray
    stock: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(cls, panel: Panel, plan: BacktestPlan) -> Self:
        settings = plan.settings
        stock, notes = read_stock(panel, settings) if settings.stock else (pd.DataFrame(), [])
        is_active = ~have_stopped(panel, plan.end, settings)

        def require(is_sound: np.ndarray, values: np.ndarray, flag: str, advice: str) -> None:
            for row in np.flatnonzero(is_active & ~is_sound)[:1]:
                value = "blank" if np.isnan(values[row]) else f"{values[row]:g}"
                raise InputError(f"{flag} is {value} for {quoted(panel.ids[row])}. {advice}")

        times = np.ceil(_by_series("lead_time", str(settings.lead_time), panel, stock))
        require(times >= 1, times, "--lead-time", "Give a number of periods, from 1 up.")
        further = f"That is past the horizon. Add --horizon {times[is_active].max():.0f}."
        require(times <= plan.horizon, times, "--lead-time", further)
        given = _by_series("service_level", settings.service_level or "nan", panel, stock)
        levels = np.nan_to_num(np.where(given > 1, given / 100, given), nan=USUAL_SERVICE_LEVEL)
        require((levels > 0) & (levels < 1), given, "--service-level", "Give one like 0.95 or 95%.")
        is_usable = (times >= 1) & (times <= plan.horizon) & (levels > 0) & (levels < 1)
        return cls(panel, plan, np.where(is_usable, times, 0).astype(int), levels, stock, notes)

    def demand(self, block: Block, dependence: Dependence) -> Tables:
        """A backtest has only the sample, and seasonal naive's forecasts of it too."""
        plan, cutoff, own = self.plan, block.cutoff, np.flatnonzero(self.lead_times[block.rows])
        if cutoff < plan.end:
            own = own[np.isin(self.panel.hashes[block.rows[own]], plan.sampled[cutoff])]
        if not len(own):
            return
        rows, is_count = block.rows[own], block.is_count[own]
        models = {plan.spec.published: block.sums.take(own)}
        if cutoff < plan.end and BASELINE not in models:
            baseline = baseline_at(block.panel, rows, cutoff, plan.settings)
            models[BASELINE] = Sums.of(
                baseline, self.panel.after(rows, cutoff, plan.horizon), is_count
            )
        tiers = block.table["tier"].take(block.places[own, 0]).to_numpy()
        for lead_time in np.unique(self.lead_times[rows]).tolist():
            some = np.flatnonzero(self.lead_times[rows] == lead_time)
            sums = {model: each.take(some).over(1, lead_time) for model, each in models.items()}
            y = sums[plan.spec.published].outcome
            for model, each in sums.items():
                quantiles = dependence.over_steps(each, 1, lead_time, model == plan.spec.published)
                columns = {
                    "model": model,
                    "unique_id": self.panel.ids[rows[some]],
                    "tier": tiers[some],
                    "cutoff": block.origins[own[some]],
                    "lead_time": lead_time,
                    "service_level": self.service_levels[rows[some]],
                    "is_count": is_count[some],
                    "mean": each.mean,
                    **dict(zip(QUANTILES, quantiles.T, strict=True)),
                    "y": y,
                }
                table = to_table("lead_time_demand", columns, plan.calendar)
                yield "lead_time_demand", table.filter(~np.isnan(y) | (cutoff == plan.end))

    def stock_table(self) -> Tables:
        """What has only ever sold in whole units is ordered in them."""
        if len(rows := self.stock.index.to_numpy()):
            columns = {role: self.stock[role].to_numpy() for role in ROLES}
            units = np.where(are_whole(self.panel.y)[rows], 1, np.nan)
            columns["pack_size"] = np.where(columns["pack_size"] > 0, columns["pack_size"], units)
            columns["unique_id"] = self.panel.ids[rows]
            yield "stock", to_table("stock", columns, self.plan.calendar)


def _by_series(setting: str, given: str, panel: Panel, stock: pd.DataFrame) -> np.ndarray:
    """From a number, or from a column of the stock or else of the data. A blank is NaN."""
    if setting in stock:
        return stock[setting].reindex(np.arange(len(panel))).to_numpy()
    columns = panel.keys | panel.labels | panel.static
    named = [x for name, x in columns.items() if name.casefold() == given.strip().casefold()]
    codes, cells = pd.factorize(named[0] if named else np.full(len(panel), given, object))
    try:
        texts = (str(cell).strip(" %").replace(",", ".") or "nan" for cell in cells)
        return np.array([*map(float, texts)])[codes]
    except ValueError as error:
        raise InputError(
            f"--{setting.replace('_', '-')} takes a number, or a column of numbers in the data or "
            f"the stock, not {str(error).partition(': ')[2][:80]}."
        ) from None
