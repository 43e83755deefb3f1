import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from truecast.core.calendar import Calendar
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.core.settings import ForecastSettings
from truecast.engine.trainer import Trainer
from truecast.prepare.history import prepare_history
from truecast.runner import work
from truecast.tables import QUANTILES
from truecast.warehouse.store import save_panel

MONTHLY = Calendar("month")
END = 600
COLUMNS = list(QUANTILES)
# Vectorised kernels may sum in another order from one run to the next, which moves the last digits.
ROUNDING = 1e-9


def ragged(rows):
    return Ragged(np.concatenate(rows, dtype=float), offsets_of(np.array([*map(len, rows)])))


def panel_of(rows, calendar=MONTHLY, **more):
    """Series that all end at period END."""
    y = ragged(list(rows))
    ids = np.array([f"s{number:05}" for number in range(len(y))], object)
    return Panel(ids, END + 1 - y.lengths, y, calendar, **more)


def history_of(rows, calendar=MONTHLY, horizon=12):
    panel = panel_of(rows, calendar)
    return prepare_history(panel, np.arange(len(panel)), None, ForecastSettings(horizon=horizon))


def seasonal_series(count, length, seed=0, noise=0.05):
    """Wandering levels, each times a season of its own and noise."""
    random = np.random.default_rng(seed)
    levels = random.normal(5, 1, (count, 1)) + random.normal(0, 0.02, (count, length)).cumsum(1)
    seasons = 0.2 * np.sin(2 * np.pi * (np.arange(length) / 12 + random.random((count, 1))))
    return np.exp(levels + seasons + noise * random.standard_normal((count, length)))


def forecasts_at(panel, cutoff, **settings):
    """By interval method, the published forecast at a cutoff; and what followed."""
    chosen, rows = ForecastSettings(preset="fast", **settings), panel.observed_at(cutoff)
    history = prepare_history(panel, rows, cutoff, chosen)
    forecasts = Trainer(panel, chosen).ensemble(cutoff).predict(history)
    by_method = {forecast.interval_method: forecast for forecast in forecasts}
    return by_method, panel.after(rows, cutoff, history.horizon)


def coverage(quantiles, actuals, low="q10", high="q90"):
    lows, highs = quantiles[..., COLUMNS.index(low)], quantiles[..., COLUMNS.index(high)]
    return np.mean((lows <= actuals) & (actuals <= highs))


def run_engine(panel, folder, shards=None, cache=None, **settings):
    """Every stage on disk. Returns a reader of the result tables, and what learning reported."""
    chosen = ForecastSettings(**{"preset": "fast"} | settings)
    save_panel(panel, file := folder / "panel.arrow")
    plan, _ = work.prepare(file, chosen, folder, cache or folder / "cache", shards)
    facts = work.learn(plan)
    for shard in plan.names:
        work.forecast_shard(plan, shard)
    work.add_up(plan)

    def table(name):
        frame = pq.read_table(plan.results / name).to_pandas()
        keys = [
            key for key in ("model", "interval_method", "unique_id", "cutoff", "ds") if key in frame
        ]
        return frame.sort_values(keys, ignore_index=True)

    return table, facts


def frame_of(series, start="2015-01-01", freq="MS"):
    """A long table of named series, which end together unless they trail off in NaN."""
    dates = pd.date_range(start, periods=max(map(len, series.values())), freq=freq)
    parts = [
        pd.DataFrame({"unique_id": name, "ds": dates[-len(y) :], "y": np.asarray(y, float)})
        for name, y in series.items()
    ]
    return pd.concat(parts, ignore_index=True)
