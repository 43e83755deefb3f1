"""`truecast.Forecaster`, as an analyst uses it."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import truecast
from truecast import Forecaster, InputError
from truecast.engine import saving
from truecast.engine.trainer import Trainer

pytestmark = pytest.mark.filterwarnings("ignore:The covariate 'deal=plain' is dropped")
DAYS = pd.date_range("2024-01-01", periods=200)
LAST = DAYS[179]


def shop():
    """Sales go with the inverse square of the price, and double on display."""
    random = np.random.default_rng(0)
    keys = [(store, f"sku{n}", day) for store in "AB" for n in range(8) for day in DAYS]
    frame = pd.DataFrame(keys, columns=["store", "sku", "ds"])
    frame["price"] = random.uniform(0.7, 1.3, len(frame))
    frame["deal"] = random.choice(["plain", "display", "leaflet"], len(frame))
    level = 500 / frame.price**2 * np.where(frame.deal == "display", 2, 1)
    return frame.assign(y=level * random.lognormal(0, 0.03, len(frame)))


WHOLE = shop()
SEEN = WHOLE.assign(y=WHOLE.y.where(WHOLE.ds <= LAST))
AHEAD = SEEN.ds > LAST


@pytest.fixture(scope="module")
def model():
    return Forecaster(7, known=["price", "deal"]).fit(SEEN)


@pytest.fixture
def no_learning(model, monkeypatch):
    monkeypatch.delattr(Trainer, "__init__")


def test_another_plan_moves_the_forecast_by_the_true_effect(model, no_learning):
    def median(**plan):
        changed = SEEN.assign(**{name: SEEN[name].mask(AHEAD, x) for name, x in plan.items()})
        return model.predict(changed).q50

    usual = median(price=1.0, deal="plain")
    assert (median(price=0.8, deal="plain") / usual).median() == pytest.approx(0.8**-2, rel=0.05)
    assert (median(price=1.0, deal="display") / usual).median() == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize("keys", [["store", "sku", "ds"], ["ds"]])
def test_a_plan_alone_changes_the_rows_that_it_names(keys, model, no_learning):
    is_named = SEEN.ds.between(DAYS[182], DAYS[184]) & ((SEEN.store == "A") | (keys == ["ds"]))
    plan = SEEN.loc[is_named, keys].drop_duplicates().assign(price=0.75)
    whole = model.predict(SEEN.assign(price=SEEN.price.mask(is_named, 0.75)))
    assert_frame_equal(model.predict(plan), whole)
    assert not whole.equals(model.predict())


def test_a_plan_may_be_typed_another_way(model):
    plan = SEEN[AHEAD].drop(columns=["y", "deal"]).assign(price=0.9)
    typed = plan.assign(ds=plan.ds.dt.strftime("%d %b %Y")).rename(columns=str.upper)
    assert_frame_equal(model.predict(typed), model.predict(plan))


def test_a_plan_of_prices_leaves_the_planned_promotions():
    frame = SEEN[SEEN.sku == "sku0"].assign(deal=lambda f: np.where(f.deal == "display", "x", ""))
    model = Forecaster(7, known=["price", "deal"]).fit(frame)
    plan = frame[frame.ds > LAST].drop(columns=["y", "deal"])
    assert_frame_equal(model.predict(plan), model.predict())


def test_a_fit_needs_no_future_until_it_predicts(model):
    early = Forecaster(7, known=["price", "deal"]).fit(SEEN[~AHEAD])
    with pytest.raises(InputError, match="'price' must cover the horizon of 7"):
        early.predict()
    assert_frame_equal(early.predict(SEEN[AHEAD].drop(columns="y")), model.predict(), rtol=0.03)


def test_newer_data_is_forecast_from_its_own_end(model, no_learning):
    newer = WHOLE.assign(y=WHOLE.y.where(WHOLE.ds <= DAYS[189]))
    forecasts = model.predict(newer)
    actual = WHOLE[WHOLE.ds.between(DAYS[190], DAYS[196])].y.to_numpy()
    assert set(forecasts.cutoff) == {DAYS[189]}
    assert np.median(np.abs(forecasts.q50 / actual - 1)) < 0.05
    assert 0.65 < np.mean((forecasts.q10 <= actual) & (actual <= forecasts.q90)) < 0.95


def test_a_few_of_the_series_keep_their_ids_and_forecasts(model, no_learning):
    few, every = model.predict(SEEN[SEEN.store == "B"]), model.predict()
    assert_frame_equal(few, every[every.unique_id.str.startswith("B/")].reset_index(drop=True))


def test_a_category_may_be_absent_or_new(model):
    renamed = SEEN.replace({"deal": {"leaflet": "radio"}})
    assert (model.predict(renamed).q50 / model.predict().q50).median() == pytest.approx(1, abs=0.03)


def test_changing_the_frame_after_the_fit_changes_nothing():
    frame = SEEN[SEEN.sku == "sku0"].copy()
    model, plan = Forecaster(7, known="price").fit(frame), SEEN[AHEAD][:1].drop(columns="y")
    before = model.predict(plan)
    frame["price"].to_numpy()[:] = 9
    assert_frame_equal(model.predict(plan), before)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_give_what_pandas_does(convert, model):
    other = Forecaster(7, known=["price", "deal"]).fit(convert(SEEN))
    plan = SEEN[AHEAD].drop(columns="y").assign(price=0.9)
    assert_frame_equal(other.predict(), model.predict())
    assert_frame_equal(other.predict(convert(plan)), model.predict(plan))


def test_a_backtest_is_a_fit_on_the_data_up_to_its_cutoff(model):
    backtests = model.cross_validate(origins=2)
    first = backtests[backtests.cutoff == backtests.cutoff.min()].reset_index(drop=True)
    then = SEEN.assign(y=SEEN.y.where(SEEN.ds <= first.cutoff[0]))
    again = truecast.forecast(then, 7, known=["price", "deal"])
    assert (backtests.cutoff.nunique(), set(backtests.model)) == (2, {"ensemble"})
    assert_frame_equal(first.drop(columns="y"), again.drop(columns="is_verified"), rtol=1e-5)


def test_compared_models_are_backtested_beside_it():
    rows = Forecaster(3, compare="naive", value="y").fit(SEEN).cross_validate(1)
    naive = rows[rows.model == "naive"]
    assert rows.model.value_counts().to_dict() == {"ensemble": 48, "naive": 48}
    assert naive.q50.tolist() == SEEN.y[SEEN.ds == naive.cutoff.min()].repeat(3).tolist()


def test_the_plot_is_a_picture_of_the_series(model, tmp_path):
    model.plot("B/sku3").save(tmp_path / "plot.svg")
    picture = ElementTree.parse(tmp_path / "plot.svg").getroot()
    styles = {part.get("class") for part in picture.iter()}
    assert "Forecast of B/sku3" in picture.itertext()
    assert {"line actual", "line ours", "area inner", "area outer"} <= styles


def test_a_saved_model_predicts_alike_in_a_process_without_the_rest_of_the_stack(model, tmp_path):
    model.save(tmp_path / "model")
    script = """
import sys, truecast
truecast.Forecaster.load("model").predict().to_parquet("forecasts")
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert_frame_equal(pd.read_parquet(tmp_path / "forecasts"), model.predict())
    assert not {"dagster", "dbt", "truecast.models.specialist"} & set(loaded.split())


def test_a_file_of_another_version_or_kind_is_refused(model, tmp_path, monkeypatch):
    path = tmp_path / "model"
    model.save(path)
    whole = path.read_bytes()
    for content, message in [(whole[:5000], "damaged"), (b"a,b\n1,2", "is not a model")]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            Forecaster.load(path)
    path.write_bytes(whole)
    monkeypatch.setattr(saving.metadata, "version", lambda _: "9.0")
    with pytest.raises(InputError, match=r"saved by truecast version 0\..* this is version 9\.0"):
        Forecaster.load(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Forecaster().predict(), "not been fitted"),
        (lambda _: Forecaster().fit("sales.csv"), "pandas, polars or Arrow frame, not a str"),
        (lambda m: m.predict(SEEN.drop(columns="price")), "price"),
        (lambda m: m.predict(SEEN.assign(deal=1.5)), "'deal' must hold what it did"),
        (lambda m: m.predict(SEEN[SEEN.ds.dt.dayofweek == 0]), "daily, and this frame is weekly"),
        (lambda m: m.predict(pd.DataFrame({"price": [1]})), "the plan has no column 'ds'"),
        (lambda m: m.predict(SEEN[AHEAD][:1].assign(sku="sku9")), "'A/sku9'"),
        (lambda m: m.predict(SEEN.rename(columns={"y": "cost"})), "no column 'y'"),
        (lambda m: m.cross_validate(0), "origins cannot be 0"),
        (lambda m: m.plot("B/sku33"), "Try 'B/sku3'"),
        (lambda m: m.plot(), "Name the series"),
    ],
)
def test_a_mistake_is_named(call, message, model):
    with pytest.raises(InputError, match=message):
        call(model)


def test_predicting_from_before_the_fit_warns_of_hindsight(model):
    with pytest.warns(UserWarning, match="hindsight"):
        model.predict(SEEN.assign(y=SEEN.y.where(SEEN.ds < DAYS[150])))
