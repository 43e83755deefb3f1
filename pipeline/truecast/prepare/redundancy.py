"""Covariates that are constant, or a linear function of those named before them.

One may be so up to a cutoff and not after it, so each is dated: a forecast uses only the covariates
that had said something of their own by its cutoff.
"""

from dataclasses import replace

import numpy as np

from truecast.core.panel import Panel, Ragged
from truecast.prepare.events import is_event

SERIES_CHECKED = 2000
_NEVER = np.iinfo(np.int64).max


def drop_redundant(panel: Panel, end: int) -> tuple[Panel, list[str]]:
    """The panel as of `end`, knowing from when each covariate counts, and notes on the others."""
    columns = {name: x for name, x in (panel.known | panel.past).items() if not is_event(name)}
    varies = {name: _first_change(x, panel.starts) for name, x in panel.static.items()}
    periods = panel.periods if columns else panel.starts
    varies |= {name: _first_change(_seen(panel, x), periods) for name, x in columns.items()}
    dated = replace(panel, useful_from=varies | _independent_from(panel, columns, varies))
    notes = [
        f"The covariate {name!r} is dropped: it is "
        + ("constant." if varies[name] > end else "collinear with the others.")
        for name, period in dated.useful_from.items()
        if period > end
    ]
    return dated.with_covariates_at(end), notes


def _seen(panel: Panel, x: Ragged) -> np.ndarray:
    return x.cut(np.arange(len(panel)), 0, panel.y.lengths).values


def _first_change(values: np.ndarray, periods: np.ndarray) -> int:
    return int(periods.min(where=values != values[periods.argmin()], initial=_NEVER))


def _independent_from(
    panel: Panel, columns: dict[str, Ragged], varies: dict[str, int]
) -> dict[str, int]:
    """Judged on the oldest series, which are the same ones whatever the cutoff."""
    if len(columns) < 2:
        return {}
    oldest = panel.take(np.lexsort((panel.hashes, panel.starts))[:SERIES_CHECKED])
    order = np.argsort(oldest.periods, kind="stable")
    of_each_row = oldest.periods[order]
    periods, firsts = np.unique(of_each_row, return_index=True)
    own = oldest.known | oldest.past
    table = np.array([np.ones(len(order)), *(_seen(oldest, own[name])[order] for name in columns)])
    table[1:] -= table[1:, :1].copy()
    bounds, found = np.append(firsts, len(order)), np.full(len(table), _NEVER)

    def scan(products: np.ndarray, low: int, high: int) -> np.ndarray:
        """Add these periods to the sums of products, halving them where a column comes alive."""
        rows = table[:, bounds[low] : bounds[high]]
        later = products + rows @ rows.T
        is_new = _are_independent(later) & (found == _NEVER)
        if is_new.any() and high - low > 1:
            return scan(scan(products, low, (low + high) // 2), (low + high) // 2, high)
        found[is_new] = periods[low]
        return later

    scan(np.zeros((len(table), len(table))), 0, len(periods))
    # One that varied in other series first cannot be judged on these.
    changes = (_first_change(row, of_each_row) for row in table[1:])
    return {
        name: int(period)
        for name, period, change in zip(columns, found[1:], changes, strict=True)
        if change == varies[name]
    }


def _are_independent(products: np.ndarray) -> np.ndarray:
    """Whether each column has anything left once those before it are taken out."""
    rest, is_independent = products.copy(), np.zeros(len(products), bool)
    for k in range(len(rest)):
        if rest[k, k] > 1e-10 * products[k, k]:
            is_independent[k] = True
            rest -= np.outer(rest[k], rest[k]) / rest[k, k]
    return is_independent
