from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import norm
from tests.engine.support import (
    END,
    ROUNDING,
    coverage,
    forecasts_at,
    panel_of,
    ragged,
    run_engine,
    seasonal_series,
)

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.settings import ForecastSettings
from truecast.engine.trainer import Trainer
from truecast.ensemble.blend import Blend
from truecast.ensemble.network import Examples, Networks
from truecast.prepare.redundancy import drop_redundant
from truecast.tables import LEVELS, MEDIAN


def median_error(panel, horizon=6, **settings):
    forecasts, actuals = forecasts_at(panel, END - horizon, horizon=horizon, **settings)
    return np.mean(np.abs(forecasts["conformal"].quantiles[..., MEDIAN] / actuals - 1))


def test_the_network_learns_known_quantiles_in_order():
    random = np.random.default_rng(0)
    signs = random.choice([-3, 3], (20_000, 1)).repeat(16, axis=1).astype(np.float32)
    targets = random.normal(signs[:, 0] / 3, np.where(signs[:, 0] > 0, 0.5, 1))
    goals = np.column_stack([targets, np.full(20_000, -np.inf), np.ones(20_000)]).astype(np.float32)
    network = Networks(2, 16).train(Examples(signs, goals), [np.arange(20_000)] * 2, 600)
    low, high = network.predict(np.array([[-3] * 16, [3] * 16], np.float32))
    # Its dropout pulls a median some way back toward the fixed combination's, at zero.
    assert [low[MEDIAN], high[MEDIAN]] == pytest.approx([-1, 1], abs=0.25)
    assert low - low[MEDIAN] == pytest.approx(norm.ppf(LEVELS, 0, 1), abs=0.15)
    assert high - high[MEDIAN] == pytest.approx(norm.ppf(LEVELS, 0, 0.5), abs=0.15)
    assert (np.diff(network.predict(10 * random.standard_normal((99, 16), np.float32))) >= 0).all()


def test_the_ensemble_beats_the_baseline_and_matches_ets():
    panel = panel_of(seasonal_series(200, 60))
    ensemble = median_error(panel)
    assert ensemble < 0.8 * median_error(panel, models=["seasonal_naive"])
    assert ensemble < 1.02 * median_error(panel, models=["ets"])


def test_a_series_alone_gets_sound_intervals():
    results = [forecasts_at(panel_of([y]), END - 6, horizon=6) for y in seasonal_series(40, 36)]
    quantiles = np.concatenate([forecasts["conformal"].quantiles for forecasts, _ in results])
    assert coverage(quantiles, np.concatenate([y for _, y in results])) == pytest.approx(
        0.8, abs=0.1
    )


def test_a_clearly_better_member_is_published_with_the_reason(tmp_path):
    rows = 100 + 5 * np.arange(60.0) + np.random.default_rng(0).normal(size=(3, 60))
    table, _ = run_engine(
        panel_of(rows), tmp_path, models=["drift", "naive", "moving_average"], horizon=4
    )
    choice = table("choices").sort_values("cutoff").iloc[-1]
    assert choice.model == "drift"
    assert "below the combination's" in choice.reason
    assert table("forecasts").q50[:4].to_numpy() == pytest.approx(
        100 + 5 * np.arange(60, 64), abs=4
    )


def test_known_covariates_sharpen_the_default_forecast():
    discounts = np.random.default_rng(1).random((3, 72))
    rows = seasonal_series(3, 72, noise=0.02) * np.exp(0.8 * discounts)
    informed = panel_of(rows, known={"discount": ragged(list(discounts))})
    assert median_error(informed) < 0.4 * median_error(panel_of(rows))


def test_a_past_covariates_future_is_never_seen():
    rows = seasonal_series(30, 48)
    changed = np.where(np.arange(48) < 42, rows, 0)
    errors = [median_error(panel_of(rows, past={"echo": ragged(list(x))})) for x in (rows, changed)]
    assert errors[0] == pytest.approx(errors[1], rel=ROUNDING)


def test_known_covariates_must_reach_the_horizon(tmp_path):
    rows = seasonal_series(2, 30)
    with pytest.raises(InputError, match="'price' must cover the horizon"):
        run_engine(panel_of(rows[:, :28], known={"price": ragged(list(rows))}), tmp_path)


def test_constant_and_collinear_covariates_are_dropped_with_a_note():
    a, b = np.random.default_rng(0).normal(size=(2, 2, 30))
    columns = {"a": a, "b": b, "sum": a + 2 * b + 1, "flat": a * 0}
    panel, notes = drop_redundant(
        panel_of(a, known={k: ragged(list(x)) for k, x in columns.items()}), END
    )
    assert list(panel.known) == ["a", "b"]
    assert "'sum' is dropped: it is collinear" in notes[0]
    assert "'flat' is dropped: it is constant" in notes[1]


@pytest.mark.parametrize(
    ("given", "expected"), [({}, 300), ({"sale": "+50%"}, 150), ({"sale": "-30"}, 70)]
)
def test_an_event_leaves_the_past_and_returns_on_its_date(given, expected, tmp_path):
    marks = np.isin(np.arange(107), [20, 21, 55, 99, 103])
    y = np.random.default_rng(0).normal(100, 1, 100) * np.where(marks[:100], 3, 1)
    panel = panel_of([y], Calendar("day"), known={"event:sale": ragged([marks])})
    table, _ = run_engine(panel, tmp_path, horizon=7, origins=1, event_effects=given)
    medians = table("forecasts").q50.to_numpy()
    assert medians == pytest.approx(np.where(marks[100:], expected, 100), rel=0.03)
    assert table("observations").y_used.max() < 105


def test_each_covariate_counts_from_when_the_rank_grows():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 3, 40))
    late = [(np.arange(40) >= start) * random.normal(size=(3, 40)) for start in (9, 31)]
    columns = {"a": a, "b": b, "sum": a - b + 1e3 + late[0], "flag": 7 + late[1]}
    panel = panel_of(a, known={name: ragged(list(x)) for name, x in columns.items()})
    panel, _ = drop_redundant(panel, END)
    for seen in range(2, 41):
        table = np.array([np.ones(3 * seen), *(x[:, :seen].ravel() for x in columns.values())])
        kept = panel.with_covariates_at(END - 40 + seen).known
        assert len(kept) == np.linalg.matrix_rank(table) - 1


@pytest.mark.parametrize(
    "models", [["ensemble"], pytest.param(["lightgbm"], marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("kind", ["known", "past"])
def test_what_a_covariate_does_later_changes_no_backtest(kind, models, tmp_path):
    price = np.random.default_rng(0).normal(size=(30, 54))
    rows, later = seasonal_series(30, 48) * np.exp(0.2 * price[:, :48]), np.arange(54) >= 47
    length = 54 if kind == "known" else 48

    def backtests(name, change):
        columns = {"price": price, "double": 2 * price + change, "flag": 0 * price + change}
        panel = panel_of(
            rows, **{kind: {k: ragged(list(x[:, :length])) for k, x in columns.items()}}
        )
        table, _ = run_engine(panel, tmp_path / name, horizon=3, origins=2, models=models)
        return table("backtests").q50.to_numpy()

    change = later * np.random.default_rng(1).normal(size=(30, 54))
    same, changed = backtests("same", 0 * change), backtests("changed", change)
    np.testing.assert_allclose(same, changed, rtol=ROUNDING)


def test_the_blend_learns_its_weights_from_many_errors_and_not_from_few():
    def weight_of_the_better(count):
        random = np.random.default_rng(0)
        actuals = random.normal(size=count)
        centres = actuals[:, None] + random.normal(size=(count, 2)) * [2, 1]
        ones, rows = np.ones(count, int), np.arange(count)
        past = SimpleNamespace(
            actuals=actuals,
            steps=ones,
            mase_scales=ones,
            origins=rows,
            series=ones,
            is_sparse=ones < 0,
        )
        weights = Blend.learn(past, centres[..., None] + norm.ppf(LEVELS), [1, 1]).weights[0]
        return weights[1] / weights.sum()

    assert weight_of_the_better(3000) == pytest.approx(0.8, abs=0.03)  # by inverse variance
    assert 0.5 < weight_of_the_better(2) < 0.75


def test_the_means_of_young_spiky_series_add_up():
    random = np.random.default_rng(0)
    spikes = np.where(random.random((400, 30)) < 0.06, random.lognormal(1.5, 0.7, (400, 30)), 0)
    y = 1000 * random.lognormal(0, 0.3, (400, 30)) * (1 + spikes)
    panel = panel_of([row[-length:] for row, length in zip(y, cycle(range(9, 31)), strict=False)])
    forecasts, actuals = forecasts_at(panel, END - 6, horizon=6)
    published = forecasts["conformal"]
    assert published.mean.sum() / actuals.sum() == pytest.approx(1, abs=0.1)
    assert published.median.sum() / actuals.sum() < 0.85
    assert (published.mean <= published.quantiles[..., -3]).all()


@pytest.mark.parametrize(("series", "expected"), [(20, 96), (200, 50), (2000, 32)])
def test_a_larger_daily_panel_learns_from_fewer_origins_that_cutoffs_share(series, expected):
    panel = panel_of(np.ones((series, 120)), Calendar("day"))
    trainer = Trainer(panel, ForecastSettings(horizon=12, models=["ets"]))
    now, before = trainer.origins(END), trainer.origins(END - 6)
    assert len(now) == pytest.approx(expected, abs=1)
    assert -np.diff([END, *now, END - 97]).min() <= 5  # no stretch of the past is left out
    assert [k for k in now if k < END - 6] == [k for k in before if k >= END - 96]


@pytest.mark.parametrize("calendar", [Calendar("minute", 60), Calendar("month")])
def test_other_data_keeps_all_its_origins(calendar):
    panel = panel_of(np.ones((2000, 500)), calendar)
    assert len(Trainer(panel, ForecastSettings(horizon=12, models=["ets"])).origins(END)) == 96


def test_totals_learn_from_the_origins_that_the_networks_skip():
    panel = panel_of(seasonal_series(1000, 120), Calendar("day"))
    settings = ForecastSettings(horizon=12, models=["naive"], total_over=[3])
    trainer = Trainer(panel, settings)
    assert len(set(trainer._training_set(END, False).origins)) == pytest.approx(32, abs=1)
    assert set(trainer._whole_forecasts(END, False).origins) - set(trainer.origins(END))
