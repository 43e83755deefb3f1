"""What is amiss in a series' sales, for the tables `anomalies` and `stockouts`."""

import numpy as np
import pyarrow as pa
from scipy.special import betaln, ndtri

from truecast.core.columns import Tables, to_table
from truecast.core.panel import Panel, Ragged, ranges
from truecast.prepare.closures import find_closures
from truecast.prepare.covariates import net_of_covariates
from truecast.prepare.gaps import fill_gaps
from truecast.prepare.history import History
from truecast.prepare.outliers import odd_ends
from truecast.prepare.transform import from_working, to_working
from truecast.tables import SCHEMAS

MEDIAN_CHANGES = ndtri(0.975) / ndtri(0.75)  # in half of a 95% interval
LOOKBACK = 365  # values that show how often a series is zero
MOST_CHANCE = 0.05
NEWS = 2  # horizons, after which a stop or a run of zeros is no longer raised


def anomalies(history: History, end: int, horizons_stopped: np.ndarray) -> Tables:
    panel = history.panel
    stopped = np.flatnonzero((horizons_stopped > 0) & (horizons_stopped <= NEWS))
    stops = {"rows": stopped, "periods": end - panel.ends[stopped]}
    for found in (_last_zeros(history), _odd_ends(history), stops):
        if len(rows := found["rows"]):
            nulls = dict.fromkeys(SCHEMAS["anomalies"].names, np.full(len(rows), np.nan))
            columns = nulls | found | {"unique_id": panel.ids[rows], "ds": panel.ends[rows]}
            yield "anomalies", to_table("anomalies", columns, panel.calendar)


def _last_zeros(history: History) -> dict:
    """A run of zeros that the series' earlier zeros make unlikely."""
    rows, longest = np.flatnonzero(history.y.tail(1)[:, 0] == 0), NEWS * history.horizon
    y = history.y.tail(min(LOOKBACK + longest, history.y.lengths.max()), rows)[:, ::-1]
    periods, ages = np.cumprod(y == 0, axis=1).sum(axis=1), np.arange(y.shape[1])
    is_before = (ages >= periods[:, None]) & np.isfinite(y)
    count, zeros = is_before.sum(axis=1), (is_before & (y == 0)).sum(axis=1)
    # Beta-binomial, with Jeffreys' prior. Zeros come in runs, so each later one counts for half.
    a, b = zeros + 0.5, count - zeros + 0.5
    chances = np.exp(betaln(a + (periods + 1) / 2, b) - betaln(a, b))
    is_recent = is_before & (ages < periods[:, None] + max(history.season, 4))
    expected = np.sum(y, axis=1, where=is_recent) / np.maximum(is_recent.sum(axis=1), 1)
    kept = (chances < MOST_CHANCE) & (periods <= longest) & (history.lowest[rows] >= 0)
    found = {"rows": rows, "periods": periods, "expected": expected, "chance": chances}
    return {name: x[kept] for name, x in found.items()} | {"y": 0.0}


def _odd_ends(history: History) -> dict:
    """A known covariate may explain one, so then it is left to the forecasts' intervals."""
    rows, expected, changes = odd_ends(history.y, history.season)
    kept = slice(0 if history.panel.known else None)
    return {
        "rows": rows[kept],
        "periods": 1,
        "y": history.y.tail(1, rows[kept])[:, 0],
        "expected": expected[kept],
        "distance": changes[kept] / MEDIAN_CHANGES,
    }


def stockout_table(block: Panel, whole: History) -> pa.Table:
    assert block.stockouts
    sales = block.stockouts
    places = np.flatnonzero(np.isfinite(sales.values))
    rows = sales.spread(np.arange(len(block)))[places]
    periods = ranges(block.starts, sales.lengths)[places]
    demand = _demand(whole) if len(places) else whole.y
    columns = {
        "unique_id": block.ids[rows],
        "ds": periods,
        "sales": sales.values[places],
        "demand": demand.at(rows, periods - whole.panel.starts[rows]),
    }
    return to_table("stockouts", columns, block.calendar)


def _demand(history: History) -> Ragged:
    """Gaps are filled net of the known covariates, so that a promotion counts where it ran."""
    y, is_log = history.y, history.y.spread(history.is_log)
    if history.panel.known:
        net = net_of_covariates(history).y.values
        effects = to_working(y.values, is_log) - to_working(net, is_log)
        gapped = y.with_values(np.where(history.is_filled.values, np.nan, net))
        filled = to_working(fill_gaps(gapped, history.season).values, is_log)
        y = y.with_values(from_working(filled + effects, is_log))
    return y.with_values(y.values * ~find_closures(history.panel, 1)[0])
