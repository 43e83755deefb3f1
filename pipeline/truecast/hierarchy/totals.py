"""Totals over spans of time, as the rows of `totals` and `total_backtests`."""

import numpy as np

from truecast.core.columns import Tables, to_table
from truecast.engine.plan import BacktestPlan
from truecast.hierarchy.blocks import Block
from truecast.hierarchy.dependence import Dependence
from truecast.hierarchy.groups import EACH_SERIES
from truecast.hierarchy.spans import Span, so_far, spans_at
from truecast.hierarchy.sums import Sums
from truecast.tables import QUANTILES


def series_totals(block: Block, dependence: Dependence, plan: BacktestPlan) -> Tables:
    for origin in np.unique(block.origins).tolist() if plan.settings.total_over else []:
        own = np.flatnonzero(block.origins == origin)
        rows, spans = block.rows[own], spans_at(origin, plan.calendar, plan.settings)
        passed = [so_far(block.panel, rows, origin, span, fill=True) for span in spans]
        labels = {"total_by": EACH_SERIES, "name": block.panel.ids[rows], "series": 1}
        sums = block.sums.take(own)
        yield from total_tables(labels, sums, spans, passed, origin, dependence, plan)


def total_tables(
    labels: dict,
    sums: Sums,
    spans: list[Span],
    passed: list[np.ndarray],
    origin: int,
    dependence: Dependence,
    plan: BacktestPlan,
) -> Tables:
    """`passed` holds each span's actuals so far. A backtest keeps the totals that have ended."""
    if not spans:
        return
    each = [sums.over(*span.steps) for span in spans]
    quantiles = [dependence.over_steps(x, *s.steps) for x, s in zip(each, spans, strict=True)]
    before, count = np.concatenate(passed), len(sums.mean)
    firsts, lasts, periods = (np.repeat(column, count) for column in zip(*spans, strict=True))
    columns = {k: x if np.isscalar(x) else np.tile(x, len(spans)) for k, x in labels.items()}
    actuals = before + np.concatenate([x.outcome for x in each])
    columns |= {
        "period": periods.astype(object),
        "cutoff": origin,
        "first_ds": origin + firsts,
        "last_ds": origin + lasts,
        "first_step": firsts,
        "last_step": lasts,
        "so_far": before,
        "mean": before + np.concatenate([x.mean for x in each]),
        **dict(zip(QUANTILES, before + np.concatenate(quantiles).T, strict=True)),
        "y": actuals,
    }
    if origin >= plan.end:
        yield "totals", to_table("totals", columns, plan.calendar)
    else:
        table = to_table("total_backtests", columns, plan.calendar)
        yield "total_backtests", table.filter(~np.isnan(actuals))
