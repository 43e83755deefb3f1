"""The hierarchy at one cutoff: the series are reconciled block by block, and then added up."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from truecast.core.columns import Tables, from_rows, to_table
from truecast.core.panel import Panel
from truecast.engine.benchmarks import baseline_at
from truecast.engine.plan import BacktestPlan
from truecast.ensemble.spec import BASELINE
from truecast.hierarchy.blocks import Block, Moments, moved
from truecast.hierarchy.comparison import MOST_ROWS, Comparison, Sample
from truecast.hierarchy.dependence import Dependence
from truecast.hierarchy.group_forecasts import GroupForecasts
from truecast.hierarchy.groups import EACH_SERIES, Groups
from truecast.hierarchy.reconciliation import by_each_method
from truecast.hierarchy.spans import Span, distinct, so_far, spans_at
from truecast.hierarchy.sums import Sums, sd_of
from truecast.hierarchy.totals import total_tables
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.bounds import Bounds
from truecast.prepare.profile import naive_errors
from truecast.tables import LEVELS

UNRECONCILED = "unreconciled"
FURTHEST = 4  # standard deviations from the sum of its series, past which a group's forecast failed


@dataclass(frozen=True)
class Hierarchy:
    """What the cutoffs share. They must come in order, as each chooses by those before it."""

    panel: Panel
    plan: BacktestPlan
    groups: Groups
    forecasts: GroupForecasts
    comparison: Comparison = field(default_factory=Comparison)


class Reconciler:
    def __init__(self, hierarchy: Hierarchy, cutoff: int, blocks: Iterable[Moments]) -> None:
        self.hierarchy, self.cutoff, self.plan = hierarchy, cutoff, hierarchy.plan
        self.panel, self.groups, horizon = hierarchy.panel, hierarchy.groups, self.plan.horizon
        means, sds, floors = np.zeros((3, len(self.panel), horizon))
        self.is_member = np.zeros(len(self.panel), bool)
        for block in blocks:
            self.is_member[rows := block.rows] = True
            means[rows], sds[rows] = block.means, block.sds
            floors[rows] = np.where(block.is_signed, -np.inf, 0)

        members, self.own = self.groups.members, hierarchy.forecasts.predict(cutoff, horizon)
        own_sds = sd_of(self.own, np.zeros(len(self.groups), bool))
        has_say = (own_sds > 0) & ~hierarchy.forecasts.lacks_an_effect(cutoff, horizon)
        has_say &= np.abs(self.own.mean - members @ means) <= FURTHEST * (own_sds + members @ sds)
        own_means, self.own_sds = (np.where(has_say, x, np.nan) for x in (self.own.mean, own_sds))
        each = by_each_method(members, means, sds**2, own_means, own_sds**2, self.groups.is_top)
        self.means = {method: np.maximum(x, floors, out=x) for method, x in each.items()}
        self.choice = hierarchy.comparison.choose([*self.means], cutoff)

        shape = (len(self.groups), horizon)
        self.sums = Sums(
            np.zeros((*shape, len(LEVELS))), *np.zeros((len(Sums._fields) - 1, *shape))
        )
        self.new_variance = np.zeros(shape)  # which the groups' own forecasts know nothing of
        self.most = max(MOST_ROWS // horizon, 1)
        self.is_sampled = np.isin(self.panel.hashes, self.plan.sampled.get(cutoff, [])[: self.most])
        self.sampled: dict[int, tuple[np.ndarray, ...]] = {}  # by block, before it is reconciled

    def reconcile(self, block: Block) -> Block:
        rows, settings, base = block.rows, self.plan.settings, block.forecast
        if not len(rows):
            return block
        parts = rows, base.quantiles, base.mean, block.is_count
        self.sampled[rows[0]] = tuple(part[self.is_sampled[rows]] for part in parts)
        means = self.means[self.choice.model][rows]
        return block.with_means(means, Bounds(settings.floor, settings.cap))

    def add(self, block: Block) -> None:
        """To its groups. Blocks must come in order, or sums would round differently each time."""
        if len(rows := block.rows):
            actuals = self.panel.after(rows, self.cutoff, self.plan.horizon)
            groups, members = self.groups.holding(rows)
            added = Sums.of(block.from_cutoff, actuals, block.is_count).by(members)
            for total, part in zip(self.sums, added, strict=True):
                total[groups] += part

    def add_new_items(self, block: Block) -> None:
        """On top of the reconciled series."""
        self.is_member[block.rows] = True
        self.new_variance += self.groups.members[:, block.rows] @ block.sums.variance
        self.add(block)

    def tables(self, dependence: Dependence) -> Tables:
        """Once every block has been added."""
        calendar, choice = self.plan.calendar, self.choice
        chosen = [(self.cutoff, choice.model, choice.reason)]
        yield "reconciliations", from_rows("reconciliations", chosen, calendar)
        counts = self.groups.members @ self.is_member
        sums = self.sums.as_one(self._quantiles(dependence, counts))
        if windows := (forecasts := self.hierarchy.forecasts).windows(self.cutoff):
            # A group's index is not whole, even where its series are.
            rows = pd.Index(forecasts.series.panel.hashes).get_indexer(windows.series)
            dependence = Dependence(windows, self.cutoff, sums.is_count[rows])
        yield from self._totals(sums, counts, dependence)
        if self.cutoff < self.plan.end:
            for sample in (self._series_sample(), *self._group_samples(sums)):
                self.hierarchy.comparison.samples.append(sample)
                for columns in map(sample.columns, sample.forecasts):
                    yield "level_backtests", to_table("level_backtests", columns, calendar)

    def _quantiles(self, dependence: Dependence, counts: np.ndarray) -> np.ndarray:
        """Between those of the series' sum and the group's own, by their precisions."""
        rows = pd.Index(self.panel.hashes).get_indexer(dependence.windows.series)
        correlation = np.empty((len(self.groups), 1))
        for codes in self.groups.codes.values():
            correlation[codes] = dependence.across_series(codes[rows])
        variance = self.sums.spread(correlation) ** 2
        shares = np.nan_to_num(variance / (variance + self.own_sds**2)) * (counts > 1)[:, None]
        shares *= 1 - self.new_variance / np.maximum(self.sums.variance, 1e-300)
        summed = self.sums.offsets(correlation)
        pulls = np.nan_to_num(self.own.quantiles - self.own.mean[..., None] - summed)
        return self.sums.around_mean(summed + shares[..., None] * pulls)

    def _totals(self, sums: Sums, counts: np.ndarray, dependence: Dependence) -> Tables:
        groups, plan, kept = self.groups, self.plan, np.flatnonzero(counts)
        steps = [Span(step, step) for step in range(1, plan.horizon + 1)]
        spans = distinct([*steps, *spans_at(self.cutoff, plan.calendar, plan.settings)])
        passed = [self._so_far(span)[kept] for span in spans]
        labels = {"total_by": groups.groupings, "name": groups.names, "series": counts.astype(int)}
        labels = {name: column[kept] for name, column in labels.items()}
        return total_tables(labels, sums.take(kept), spans, passed, self.cutoff, dependence, plan)

    def _so_far(self, span: Span) -> np.ndarray:
        """What a series sold before it stopped counts too."""
        if span.first >= 1:
            return np.zeros(len(self.groups))
        passed = np.empty(len(self.panel))
        for is_member in (True, False):
            rows = np.flatnonzero(self.is_member == is_member)
            passed[rows] = so_far(self.panel, rows, self.cutoff, span, fill=is_member)
        return self.groups.members @ passed

    def _series_sample(self) -> Sample:
        parts = zip(*(self.sampled[first] for first in sorted(self.sampled)), strict=True)
        rows, quantiles, means, is_count = map(np.concatenate, parts)
        base = QuantileForecast(values=quantiles, means=means)
        forecasts: dict[str, Forecast] = {
            method: QuantileForecast(values=moved(base, new[rows], is_count), means=new[rows])
            for method, new in self.means.items()
        }
        baseline, scales = self._baseline(self.panel, rows, self.plan)
        forecasts |= {UNRECONCILED: base, BASELINE: baseline}
        actuals = self.panel.after(rows, self.cutoff, self.plan.horizon)
        return Sample(EACH_SERIES, self.cutoff, self.panel.ids[rows], forecasts, actuals, scales)

    def _group_samples(self, sums: Sums) -> Iterator[Sample]:
        """Every method gets the published spread, around its own mean."""
        forecasts, groups = self.hierarchy.forecasts, self.groups
        panel = forecasts.series.panel
        is_scored = np.isfinite(self.own.mean + sums.outcome).any(axis=1)
        for level in groups.codes:
            rows = np.flatnonzero(is_scored & (groups.groupings == level))
            if not len(rows := rows[np.argsort(panel.hashes[rows])[: self.most]]):
                continue
            own, each = sums.take(rows), {}
            for method, means in self.means.items():
                mean = groups.members[rows] @ means
                values = own.quantiles + (mean - own.mean)[..., None]
                values = np.where(own.negative[..., None], values, values.clip(0))
                each[method] = np.where(own.fractional[..., None], values, np.rint(values)), mean
            baseline, scales = self._baseline(panel, rows, forecasts.forecaster.plan)
            shares = forecasts.series.shares_at(rows, self.cutoff)[:, None]
            each[UNRECONCILED] = self.own.quantiles[rows], self.own.mean[rows]
            each[BASELINE] = baseline.quantiles * shares[..., None], baseline.mean * shares
            made = {k: QuantileForecast(values=q, means=m) for k, (q, m) in each.items()}
            scales = scales * np.where(shares > 0, shares ** [1, 2], np.nan).T
            yield Sample(level, self.cutoff, groups.names[rows], {**made}, own.outcome, scales)

    def _baseline(
        self, panel: Panel, rows: np.ndarray, plan: BacktestPlan
    ) -> tuple[Forecast, np.ndarray]:
        seen = panel.y.cut(rows, 0, self.cutoff + 1 - panel.starts[rows])
        baseline = baseline_at(panel, rows, self.cutoff, plan.settings)
        return baseline, naive_errors(seen, panel.calendar.season)
