"""Orders against a known demand, and files of stock as people save them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from tests.decisions.support import panel_of
from tests.engine.support import run_engine

from truecast.core.errors import InputError
from truecast.engine.frames import FrameSettings
from truecast.planning.stock import read_stock


def test_the_demand_over_each_lead_time_has_the_true_service_level(tmp_path):
    rates, lead_times = np.geomspace(0.3, 30, 150), 1 + np.arange(150) % 6
    panel = panel_of(np.random.default_rng(0).poisson(rates[:, None], (150, 60)))
    panel = replace(panel, labels={"Lead": lead_times.astype(str).astype(object)})
    table, _ = run_engine(panel, tmp_path, horizon=6, origins=1, lead_time="lead")
    rows = table("lead_time_demand").query("y.isna()")

    assert rows.lead_time.tolist() == lead_times.tolist()
    demand = stats.poisson(rates * lead_times)
    best = demand.cdf(demand.ppf(0.95)).mean()  # whole units overshoot
    assert demand.cdf(rows.q95).mean() == pytest.approx(best, abs=0.012)


def stock_of(tmp_path, text, starts=0, **settings):
    keys = {"store": np.array(["7", "7", "08"], object), "item": np.array([*"aba"], object)}
    panel = panel_of(np.ones((3, 40)), starts=starts, keys=keys)
    panel = replace(panel, ids=keys["store"] + "/" + keys["item"])
    (path := tmp_path / "stock.csv").write_text(text)
    return read_stock(panel, FrameSettings(**{"lead_time": "2"} | settings, stock=str(path)))


@pytest.mark.parametrize(
    "text",
    [
        "store,item,on_hand,on_order\n7,a,1200.5,30\n08,a,-2,\n",
        "Stock today\n\nITEM;Store;Qty On Hand;In transit\na;7;1.200,5;30\n\na;08;-2;\nz;7;1;1\n",
        "unique_id,inventory,open orders,inbound\n7/a,1200.5,10,20\n08/a,-2,,\n",
    ],
)
def test_stock_is_read_however_it_was_saved(tmp_path, text):
    stock, notes = stock_of(tmp_path, text)
    assert stock.on_hand.to_dict() == {0: 1200.5, 2: -2}
    assert stock.on_order.fillna(0).tolist() == [30, 0]
    assert "no quantity: '7/b'" in notes[0]


@pytest.mark.parametrize(
    ("cell", "decimal", "on_hand"),
    [("1,234", "comma", 1.234), ("1,234", "point", 1234), ("1.5", "comma", 1.5)],
)
def test_the_decimal_setting_settles_only_what_the_stock_leaves_open(
    tmp_path, cell, decimal, on_hand
):
    stock, _ = stock_of(tmp_path, f"id;stock\n7/a;{cell}\n7/b;0\n", decimal=decimal)
    assert stock.on_hand[0] == on_hand


def test_a_late_series_without_stock_is_named_and_a_stopped_one_is_not(tmp_path):
    _, notes = stock_of(tmp_path, "id,stock\n7/a,1\n", starts=np.array([30, 29, 0]))
    assert notes[0].endswith("no quantity: '7/b'.")


def test_the_stock_may_hold_the_lead_times(tmp_path):
    stock, _ = stock_of(tmp_path, "id,stock,Days\n7/a,1,4\n7/b,1,9\n", lead_time="days")
    assert stock.lead_time.tolist() == [4, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,on_hand\n7/a,1\n7/a,2\n", "'7/a' comes again in row 3"),
        ("id,on_hand\n7/a,1\n7/b,many\n08/a,3\n", "'many' in row 3 is not a number"),
        ("id,amount\n7/a,1\n", "holds the stock on hand"),
        ("id,on_hand,in stock\n7/a,1,2\n", "mean the same"),
        ("id,on_hand,pack\n7/a,1,-6\n", "pack size in row 2 is negative"),
        ("shop,on_hand\n7,1\n", "Nothing names its series"),
        ("id,on_hand\nx,1\n", "None of its rows"),
    ],
)
def test_stock_that_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"The stock in stock.csv: .*{message}"):
        stock_of(tmp_path, text)
