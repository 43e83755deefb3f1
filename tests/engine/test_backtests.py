from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tests.engine.support import (
    COLUMNS,
    END,
    ROUNDING,
    history_of,
    panel_of,
    run_engine,
    seasonal_series,
)

from truecast.core.errors import InputError
from truecast.engine import benchmarks
from truecast.engine.cutoffs import reported_cutoffs, verified_steps
from truecast.models.per_series import Fit, PerSeries
from truecast.models.registry import create


def roughened(count=60, length=50):
    random, rows = np.random.default_rng(0), []
    for y in seasonal_series(count, length):
        y = y[-random.integers(8, length) :]
        y[1:-1][random.random(len(y) - 2) < 0.05] = np.nan
        rows.append(y)
    return panel_of(rows)


PANEL = roughened()
SETTINGS = {"horizon": 6, "origins": 3, "compare_intervals": ["aci", "bootstrap"]}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return run_engine(PANEL, tmp_path_factory.mktemp("run"), **SETTINGS)[0]


def test_nothing_after_a_cutoff_shapes_the_forecasts_at_it(table, tmp_path):
    cutoff = reported_cutoffs(PANEL, 6, 3)[1]
    scrambled = np.random.default_rng(1).normal(0, 1e4, len(PANEL.y.values))
    scrambled[1::7] = np.nan
    scrambled[[*PANEL.y.offsets[:-1], *(PANEL.y.offsets[1:] - 1)]] = 1
    values = np.where(PANEL.periods > cutoff, scrambled, PANEL.y.values)
    changed, facts = run_engine(replace(PANEL, y=PANEL.y.with_values(values)), tmp_path, **SETTINGS)
    assert facts["combiner"] == "learned"

    date, keys = PANEL.calendar.dates(np.array([cutoff]))[0], ["model", "interval_method"]
    both = table("backtests").merge(changed("backtests"), on=[*keys, "unique_id", "cutoff", "ds"])
    before, after = both[both.cutoff <= date], both[both.cutoff > date]
    assert before.groupby(keys).ngroups == 14
    assert before.tier_x.equals(before.tier_y)
    for column in ["mean", "confidence", *COLUMNS]:
        np.testing.assert_allclose(before[f"{column}_x"], before[f"{column}_y"], ROUNDING, ROUNDING)
    assert np.isclose(after.q50_x, after.q50_y).mean() < 0.1
    ours, theirs = (t("origins").loc[lambda rows: rows.cutoff <= date] for t in (table, changed))
    pd.testing.assert_frame_equal(ours.reset_index(drop=True), theirs.reset_index(drop=True))


def test_a_backtest_is_what_a_run_at_that_date_would_have_published(table, tmp_path):
    cutoff = reported_cutoffs(PANEL, 6, 3)[0]
    rows = np.flatnonzero(PANEL.starts <= cutoff)
    ends = [
        PANEL.starts[r]
        + np.flatnonzero(np.isfinite(PANEL.y[r][: cutoff - PANEL.starts[r] + 1]))[-1]
        for r in rows
    ]
    then, _ = run_engine(
        PANEL.between(rows, PANEL.starts[rows], np.array(ends)), tmp_path, **SETTINGS
    )
    both = then("forecasts").merge(
        table("backtests"), on=["model", "interval_method", "unique_id", "cutoff", "ds"]
    )
    assert len(both) > 200
    assert both.q90_x.to_numpy() == pytest.approx(both.q90_y.to_numpy(), rel=1e-5)


def test_shards_change_nothing(table, tmp_path):
    sharded, _ = run_engine(PANEL, tmp_path, shards=4, **SETTINGS)
    for name in ("forecasts", "backtests", "observations"):
        pd.testing.assert_frame_equal(table(name), sharded(name), rtol=ROUNDING)


def test_a_filled_value_is_never_scored(table):
    scored = table("backtests").merge(table("observations"), on=["unique_id", "ds"])
    assert table("observations").is_filled.any()
    assert not scored.is_filled.any()
    assert (scored.y_x == scored.y_y).all()


def test_a_new_period_reuses_earlier_cutoffs_and_equals_a_clean_run(tmp_path):
    whole = panel_of(seasonal_series(20, 41))
    earlier = whole.between(np.arange(20), whole.starts, END - 1)
    run_engine(earlier, tmp_path / "first", cache=tmp_path / "cache", origins=3)
    warm, facts = run_engine(whole, tmp_path / "second", cache=tmp_path / "cache", origins=3)
    cold, _ = run_engine(whole, tmp_path / "clean", origins=3)
    assert facts["cutoffs_reused"] == 3
    pd.testing.assert_frame_equal(warm("backtests"), cold("backtests"))

    whole.y.values[3] += 1  # rewritten history
    assert not run_engine(whole, tmp_path / "third", cache=tmp_path / "cache", origins=3)[1][
        "cutoffs_reused"
    ]


def test_a_sliding_window_forgets(tmp_path):
    panel = panel_of([[1000.0] * 30 + [10.0, 12.0] * 12])
    table, _ = run_engine(panel, tmp_path, models=["drift"], window=5, horizon=2)
    assert table("forecasts")["mean"].tolist() == [12, 12]


@pytest.mark.parametrize("length", [3, 10, 14, 30, 100])
@pytest.mark.parametrize("origins", [1, 3, 6])
def test_cutoffs_reach_every_step_that_the_history_allows(length, origins):
    panel = panel_of([np.ones(length)])
    cutoffs = reported_cutoffs(panel, 12, origins)
    assert len(cutoffs) == min(origins, length - 2)
    assert verified_steps(panel, cutoffs, 12) == min(12, length - 2)


class FailsOnShortSeries(PerSeries):
    def fit(self, series):
        if len(series.y) < 20:
            raise ValueError("too short")
        return Fit(np.tile(np.linspace(1, 2, 13), (series.horizon, 1)) * series.y[-1])


OWN = f"{__name__}:FailsOnShortSeries"


def test_a_failed_fit_falls_back_with_its_reason(tmp_path):
    rows = seasonal_series(2, 40)
    table, _ = run_engine(panel_of([rows[0], rows[1, -10:]]), tmp_path, models=[OWN], horizon=2)
    assert set(table("fallbacks").unique_id) == {"s00001"}
    assert set(table("fallbacks").reason) == {"ValueError: too short"}
    assert table("forecasts").q50[:2].tolist() == pytest.approx([1.5 * rows[0, -1]] * 2)
    assert np.isfinite(table("forecasts")[COLUMNS]).all(axis=None)


def test_a_slow_member_keeps_to_the_largest_series(tmp_path):
    rows = seasonal_series(1, 40) * [[1], [100], [10]]
    table, _ = run_engine(
        panel_of(rows), tmp_path, models=["naive", OWN], limits={OWN: "1"}, horizon=1
    )
    small, largest, middle = table("forecasts").q50.to_numpy() / rows[:, -1]
    assert [small, middle] == pytest.approx([1, 1])
    assert 1.001 < largest < 1.25  # its earlier errors earn it less than half of the weight
    assert set(table("backtests").query("model == @OWN").unique_id) == {"s00001"}


def test_the_default_preset_puts_statsforecast_on_the_leaderboard(tmp_path):
    panel = panel_of(seasonal_series(2, 30))
    table, _ = run_engine(panel, tmp_path, preset="balanced", origins=1, horizon=3)
    counts = table("backtests").groupby("model").unique_id.nunique()
    assert counts[["auto_ets", "auto_arima", "auto_ces", "auto_theta"]].tolist() == [2] * 4
    assert table("fallbacks").empty


@pytest.mark.parametrize(("budget", "expected"), [(0.12, 4), (0.1, 1)])
def test_a_few_series_get_more_budget_only_for_all(budget, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(benchmarks, "GENEROUS_BUDGET", budget)  # a series costs 0.23
    settings = dict(models=["naive"], compare=["auto_theta"], origins=1, horizon=3)
    table, _ = run_engine(panel_of(seasonal_series(4, 30)), tmp_path, **settings)
    assert table("backtests").query("model == 'auto_theta'").unique_id.nunique() == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ["etz"]}, "no model named 'etz'"),
        ({"model_options": {"ets": {"forms": ["XX"]}}}, "options of ets"),
        ({"tier_bounds": [36, 24]}, "must rise"),
        ({"limits": {"auto_ets": "tier3"}}, "one of tier_1"),
        ({"limits": {"ets": "3"}}, "only slow models"),
        ({"event_effects": {"sale": "+5%"}}, "not a listed event"),
    ],
)
def test_bad_settings_are_named(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        run_engine(PANEL, tmp_path, **settings)


def test_a_model_without_residuals_is_diagnosed_by_replaying_it(tmp_path):
    y = seasonal_series(1, 60)[0]
    table, _ = run_engine(panel_of([y]), tmp_path, diagnose=["intermittent"], horizon=2, origins=1)
    residuals = table("components").query("name == 'residual'").value.to_numpy()
    before = create("intermittent", {}).predict(history_of([y[:-1]])).median[0, 0]
    assert len(residuals) == 36
    assert residuals[-1] == pytest.approx(y[-1] - before)


def test_one_series_that_runs_on_does_not_move_the_cutoffs():
    panel = panel_of([np.ones(40)] * 20)
    assert replace(panel, starts=panel.starts + 18 * (np.arange(20) == 0)).common_end == END


def test_a_lone_slow_model_may_be_limited_to_a_tier_that_was_empty(tmp_path):
    panel, limits = panel_of(seasonal_series(2, 40)), {OWN: "tier_3"}
    table, _ = run_engine(panel, tmp_path, models=[OWN], limits=limits, origins=1)
    assert len(table("forecasts")) == 24
