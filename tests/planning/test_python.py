"""Drivers, stock-outs and new items through `Forecaster`."""

import numpy as np
import pandas as pd
import pytest
from tests.planning.support import DAYS, LIFT, shop, until

import truecast
from truecast.core.settings import Settings
from truecast.engine import plan
from truecast.engine.anomalies import anomalies
from truecast.engine.new_items.forecasts import NewItems
from truecast.ingest import read_frame
from truecast.planning.whatif import WhatIf
from truecast.prepare.history import prepare_history


def test_drivers_recover_known_effects():
    rows = shop()
    model = truecast.Forecaster(14, known=["promo", "price"]).fit(until(rows, 210))
    effects = model.explain().pivot(index=["unique_id", "ds"], columns="driver", values="effect")
    rows = rows.set_index(["unique_id", "ds"]).loc[effects.index]
    promoted = rows.ordinary * LIFT**rows.promo
    baseline = rows.groupby("unique_id").ordinary.transform("mean")
    truths = {
        "baseline": baseline,
        "season": rows.ordinary - baseline,
        "promo": promoted - rows.ordinary,
        "price": rows.truth - promoted,
    }
    for driver, truth in truths.items():
        assert (effects[driver] - truth).abs().sum() < 0.2 * truth.abs().sum(), driver
    assert effects.sum(axis=1).tolist() == pytest.approx(model.predict()["mean"], rel=1e-12)
    assert "What makes up the mean" in model.plot("01/tea").svg


def test_holidays_and_events_have_their_own_drivers():
    days = pd.date_range("2020-01-01", "2023-06-24")
    dips = np.where(days.strftime("%m-%d") == "07-04", 0.5, 1)
    y = np.random.default_rng(0).normal(1000, 20, len(dips)) * dips
    events = {"events": {"sale": {"dates": "2023-06-27"}}, "event_effects": {"sale": "+100"}}
    model = truecast.Forecaster(14, holidays="US", **events)
    effects = model.fit(pd.DataFrame({"ds": days, "y": y})).explain()
    effects = effects.set_index(["driver", "ds"]).effect.sort_index()
    assert effects["holidays", "2023-07-04"] == pytest.approx(-500, abs=150)
    assert effects["event:sale", "2023-06-27"] == pytest.approx(100, abs=10)


def test_only_the_largest_series_have_their_drivers_stored(monkeypatch):
    monkeypatch.setattr(plan, "MOST_EXPLAINED", 4 * 14)
    model = truecast.Forecaster(14, models="ets", value="units").fit(until(shop(), 60, 0))
    panel = model._panel_of(None)
    stored = dict(model.predict_block(panel, panel.common_end))["drivers"]["unique_id"]
    assert set(stored.to_pylist()) == {f"0{store}/rye" for store in range(1, 5)}
    assert model.explain().unique_id.nunique() == 12


@pytest.mark.parametrize(("mark", "blank"), [(1, 0), ("yes", "no"), ("OOS", ""), ("x", "")])
def test_a_lone_series_that_is_out_of_stock_is_forecast_past_its_last_date(mark, blank):
    y = np.random.default_rng(0).poisson(50, 60) * (np.arange(60) < 40)
    rows = pd.DataFrame({"ds": DAYS[:60], "y": y, "Out": np.where(y == 0, mark, blank)})
    forecasts = truecast.forecast(rows, 7, stockout="out", models="ets").set_index("ds")
    assert forecasts.index[-1] == DAYS[66]
    assert forecasts["mean"][DAYS[60] :].tolist() == pytest.approx([50] * 7, rel=0.15)


def launches(seed=0):
    """Items whose brand sets their size, and a new one. Those that launch sell half as much."""
    random, weeks = np.random.default_rng(seed), pd.date_range("2022-01-03", periods=128, freq="7D")
    frames = []
    for number in range(301):
        start = 120 if number == 300 else random.integers(30, 110) * (number % 2)
        size = 100 * 4 ** (number % 3) * random.lognormal(0, 0.3) * (0.5 if start else 1)
        y = np.where(np.arange(128) < 120, size * random.lognormal(0, 0.1, 128), np.nan)
        rows = {"unique_id": f"i{number:03}", "ds": weeks, "y": y, "brand": f"b{number % 3}"}
        frames.append(pd.DataFrame(rows | {"price": 1.0})[start:])
    return pd.concat(frames)


def new_item_backtests(rows):
    settings = Settings.of({"file": "f", "horizon": 8, "static": "brand", "known": "price"})
    panel = read_frame(rows, settings).panel
    return dict(NewItems(panel, plan.BacktestPlan.of(panel, settings)).backtests())[
        "backtests"
    ].to_pandas()


def test_launches_are_calibrated_by_the_earlier_ones_alone():
    rows, cutoff = launches(), pd.Timestamp("2023-06-01")
    backtests = new_item_backtests(rows)
    assert backtests.y.between(backtests.q10, backtests.q90).mean() == pytest.approx(0.8, abs=0.07)
    scrambled = new_item_backtests(rows.assign(y=rows.y * np.where(rows.ds > cutoff, 7, 1)))
    early = backtests.cutoff <= cutoff
    assert early.sum() > 100
    pd.testing.assert_frame_equal(
        backtests[early].drop(columns="y"), scrambled[early].drop(columns="y")
    )


def test_a_new_item_goes_by_the_items_that_share_its_static_columns():
    forecasts = truecast.forecast(launches(), 8, static="brand", known="price", models="ets")
    new = forecasts[forecasts.tier == "new"]
    assert new.unique_id.tolist() == ["i300"] * 8
    assert new.q50.tolist() == pytest.approx([50] * 8, rel=0.35)


def test_a_new_item_may_replace_one_that_has_stopped_but_not_one_that_never_was():
    rows = launches().query("unique_id < 'i010' or unique_id == 'i300'")
    rows = rows[(rows.unique_id != "i002") | (rows.ds < "2023-01-01")]

    def forecast(like):
        named = rows.assign(like=np.where(rows.unique_id == "i300", like, ""))
        return truecast.forecast(named, 8, value="y", like="like", models="ets").query(
            "tier == 'new'"
        )

    assert forecast("i002")["mean"].mean() == pytest.approx(
        rows.query("unique_id == 'i002'").y.mean(), rel=0.15
    )
    with pytest.raises(truecast.InputError, match="'i300' is to be like 'i999'"):
        forecast("i999")


def test_a_text_covariate_and_a_new_item_take_another_plan():
    rows = until(shop(), 90)
    rows["promo"] = np.where(rows.promo == 1, np.where(rows.index % 2, "Leaflet", "Display"), "")
    rows = rows[(rows.store + rows["item"] != "04tea") | rows.units.isna()]
    model = truecast.Forecaster(14, known="promo", value="units").fit(rows)
    published = model.predict()

    def totals(promo):
        given = pd.DataFrame(
            {"item": ["TEA"], "date": [f"{DAYS[90]:%F}..2030-01-01"], "promo": [promo]}
        )
        found = WhatIf.of(given, model._training.panel, model, published, published)
        return found.totals.set_index("name")["mean"].filter(like="/")

    lifts = totals("leaflet") / totals("none")
    assert lifts.to_dict() == pytest.approx(
        {f"0{store}/tea": LIFT for store in range(1, 5)}, rel=0.12
    )
    with pytest.raises(truecast.InputError, match="'radio' in row 1 is none of"):
        totals("radio")


def test_sudden_zeros_are_anomalies_only_in_a_steady_seller():
    random = np.random.default_rng(0)
    y = random.poisson(np.r_[40, random.uniform(0.2, 4, 999)][:, None], (1000, 60))
    y[0, -3:] = 0
    rows = pd.DataFrame({"unique_id": np.arange(1000).repeat(60), "ds": np.tile(DAYS[:60], 1000)})
    panel = read_frame(rows.assign(y=y.ravel()), settings := Settings.of({"file": "f"})).panel
    history = prepare_history(panel, np.arange(1000), None, settings)
    found = pd.concat(table.to_pandas() for _, table in anomalies(history, 0, np.zeros(1000)))
    assert found.query("chance < 1e-3 or distance > 2").unique_id.tolist() == ["0"]
    assert found.query("unique_id == '0'").expected.item() == pytest.approx(40, rel=0.2)
