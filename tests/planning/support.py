"""Daily sales of three items in four stores, with effects that are known."""

from datetime import timedelta

import numpy as np
import pandas as pd

DAYS = pd.date_range("2023-06-05", periods=240)
ITEMS = {"tea": 200, "jam": 400, "rye": 800}
LIFT, ELASTICITY, SATURDAY = 1.5, -1.2, 1.35


def shop(noise=0.04):
    random = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([["01", "02", "03", "04"], ITEMS, DAYS])
    rows = index.to_frame(index=False, name=["store", "item", "date"])
    rows["promo"] = 1.0 * (random.random(len(rows)) < 0.15)
    rows["price"] = random.choice([2.0, 2.0, 2.0, 1.6], len(rows))
    rows["ordinary"] = rows.item.map(ITEMS) * np.where(rows.date.dt.dayofweek == 5, SATURDAY, 1)
    rows["truth"] = rows.ordinary * LIFT**rows.promo * (rows.price / 2) ** ELASTICITY
    rows["units"] = (rows.truth * random.lognormal(0, noise, len(rows))).round()
    return rows.assign(unique_id=rows.store + "/" + rows.item, ds=rows.date)


def until(rows, day, horizon=14):
    """As it stood after that many days, with the plan for the next."""
    rows = rows[rows.date < DAYS[day - 1] + timedelta(days=horizon + 1)]
    rows = rows.assign(units=rows.units.where(rows.date < DAYS[day]))
    return rows.drop(columns=["ordinary", "truth", "unique_id", "ds"])
