"""`truecast run` on daily sales with prices and promotions, beside mlforecast with one LightGBM.

    pip install mlforecast
    python benchmarks/promotions.py [--series 10000]

Both read the same file, and fit at the same three cutoffs and at its end. The peer gives only a
point forecast, which is scored beside truecast's median and mean.
"""

import argparse
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean, SeasonalRollingMean
from mlforecast.target_transforms import LocalStandardScaler
from support import TRUECAST, timed

DAYS, HORIZON = 1826, 28
SCORES = """
with scales as (
    select unique_id, avg(abs(change)) as scale, sqrt(avg(change ** 2)) as root
    from (
        select unique_id, y - lag(y, 7) over (partition by unique_id order by ds) as change
        from sales where ds <= (select min(cutoff) from peer)
    )
    group by unique_id
),
published as (from backtests where model = (select any_value(model) from forecasts)),
points as (
    unpivot (
        select unique_id, cutoff, sales.y, q50 as "truecast's median", mean as "truecast's mean",
            lightgbm as mlforecast
        from published join peer using (unique_id, cutoff, ds) join sales using (unique_id, ds)
    ) on columns(* exclude (unique_id, cutoff, y)) into name forecast value point
),
errors as (
    select forecast, avg(abs(y - point)) / scale as mase,
        sqrt(avg((y - point) ** 2)) / root as rmsse
    from points join scales using (unique_id) group by forecast, unique_id, cutoff, scale, root
)
select forecast, avg(mase) as mase, avg(rmsse) as rmsse, count(*) as forecasts
from errors group by forecast order by forecast
"""


def make_sales(series: int) -> pd.DataFrame:
    """Counts of all sizes, each with its own level, week, year, elasticity and promotion lift."""
    random, t = np.random.default_rng(0), np.arange(DAYS + HORIZON)
    size, drift, weekly, yearly, phase, elasticity, lift, noise = random.random((8, series, 1))
    weeks = series, t[-1] // 7 + 1
    is_promoted = (random.random(weeks) < 0.1)[:, t // 7]
    changes = (random.random(weeks) < 0.04) * random.normal(0.005, 0.05, weeks)
    discounts = is_promoted * random.uniform(0, 0.3, weeks)[:, t // 7]
    log_price = changes.cumsum(axis=1)[:, t // 7] - discounts
    logs = 6 * size + random.normal(0, 0.015 * drift, is_promoted.shape).cumsum(axis=1)
    logs += weekly * (np.array([-2, -2, -1, 0, 2, 4, -1]) / 8)[t % 7]
    logs += 0.5 * yearly**2 * np.sin(2 * np.pi * (t / 365.25 + phase))
    logs += 0.6 * lift * is_promoted - (0.5 + 2 * elasticity) * log_price
    y = random.poisson(np.exp(random.normal(logs, 0.05 + 0.25 * noise))).astype(float)
    y[:, DAYS:] = np.nan
    return pd.DataFrame(
        {
            "unique_id": pd.Categorical([f"item_{i:05}" for i in range(series)]).repeat(len(t)),
            "ds": np.tile(pd.date_range("2020-01-06", periods=len(t)), series),
            "y": y.ravel(),
            "price": (random.uniform(1, 20, (series, 1)) * np.exp(log_price)).round(2).ravel(),
            "promo": is_promoted.ravel().astype(np.int8),
        }
    )


def mlforecast(file: Path, cutoffs: list[pd.Timestamp]) -> pd.DataFrame:
    sales = pd.read_parquet(file)
    # A pooled model can learn an elasticity only from a price that is relative to the usual one.
    sales["price"] /= sales.price.groupby(sales.unique_id, observed=True).transform(
        lambda price: price.rolling(91, min_periods=1).mean()
    )
    model = MLForecast(
        {"lightgbm": LGBMRegressor(verbosity=-1)},
        freq="D",
        lags=[1, 2, 3, 7, 14, 28],
        lag_transforms={
            1: [RollingMean(7), RollingMean(28), RollingMean(91)],
            7: [SeasonalRollingMean(7, 4)],
        },
        date_features=["dayofweek", "dayofyear"],
        target_transforms=[LocalStandardScaler()],
        num_threads=-1,
    )
    forecasts = []
    for cutoff in cutoffs:
        ahead = sales[(sales.ds > cutoff) & (sales.ds <= cutoff + timedelta(days=HORIZON))]
        model.fit(sales[sales.ds <= cutoff], static_features=[])
        forecasts.append(model.predict(HORIZON, X_df=ahead.drop(columns="y")).assign(cutoff=cutoff))
    return pd.concat(forecasts).astype({"unique_id": str})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        file, warehouse = Path(folder, "sales.parquet"), Path(folder, "warehouse")
        make_sales(parser.parse_args().series).to_parquet(file)
        flags = ["--known", "price", "--known", "promo", "--horizon", HORIZON, "--origins", 3]
        seconds, memory = timed(TRUECAST, "run", file, *flags, "--warehouse", warehouse)
        print(f"\ntruecast: {seconds:.0f} s, peak {memory:.2f} GB")

        with duckdb.connect(warehouse / "truecast.duckdb", read_only=True) as connection:
            query = "select cutoff from origins union select last_ds from series order by 1"
            began = time.perf_counter()
            connection.register("peer", mlforecast(file, list(connection.sql(query).df().cutoff)))
            peer = time.perf_counter() - began
            print(f"mlforecast: {peer:.0f} s, {peer / seconds:.2f} times as long")
            connection.register("sales", connection.read_parquet(str(file)))
            print(connection.sql(SCORES))


if __name__ == "__main__":
    main()
