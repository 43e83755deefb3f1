"""Past published forecasts, scored as their actuals arrive."""

import pandas as pd
import pytest
from tests.marts.synthetic import Runs, World


def test_a_first_run_has_a_promise_and_nothing_to_score(deliveries):
    first = deliveries["first"]
    rows = first.results["backtests"].query(
        "model == 'ensemble' and interval_method == 'conformal'"
    )
    promised = first.sql("from promises where tier = 'all' and measure = 'coverage_80'").promised

    covered = rows.y.between(rows.q10, rows.q90)
    assert list(promised) == pytest.approx(list(covered.groupby(rows.step).mean()))
    assert all(
        first.sql(f"from {table}").empty for table in ["live_accuracy", "drift", "revisions"]
    )


def test_live_accuracy_scores_the_last_word_of_each_cutoff(deliveries):
    last = deliveries["after"]
    rows = pd.concat(
        run.results["forecasts"].merge(run.results["series"][["unique_id", "scale"]])
        for run in (deliveries[name] for name in ["first", "calm", "shock"])
    )
    rows = rows.drop(columns="y").merge(last.results["observations"])
    found = last.sql("from live_accuracy where tier = 'all'").iloc[0]

    assert found.scored == len(rows) == 600 * (3 + 2 + 1)
    assert found.mase == pytest.approx(((rows.y - rows.q50).abs() / rows.scale).mean())
    assert found.bias == pytest.approx((rows["mean"] - rows.y).sum() / rows.y.abs().sum())
    assert found.coverage_95 == pytest.approx(rows.y.between(rows.q025, rows.q975).mean())


def test_a_promise_is_that_of_the_run_that_made_it_at_the_same_steps(deliveries):
    promised = deliveries["first"].sql(
        "from promises where tier = 'tier_3' and measure = 'mase' and step <= 3"
    )
    found = deliveries["after"].sql("from live_accuracy_by_run where tier = 'tier_3'")

    assert list(found.run_id) == ["run_1", "run_3", "run_4"]
    assert found.promised_mase[0] == pytest.approx(promised.promised.mean())


def test_a_shock_drifts_in_its_tier_and_then_clears(deliveries):
    drift = {name: run.sql("from drift where is_drifting") for name, run in deliveries.items()}
    by_date = deliveries["after"].sql("from live_accuracy_by_date where tier = 'tier_3'")

    assert [name for name, rows in drift.items() if len(rows)] == ["shock"]
    assert set(drift["shock"].tier) == {"all", "tier_3"}
    shocked = drift["shock"].query("tier == 'tier_3'").set_index("measure")
    assert set(shocked.index) == {"coverage", "bias", "accuracy"}
    assert "% below the newest actuals" in shocked.message.bias
    assert list(by_date.coverage_80 < 0.5) == [False, True, False]


def test_revisions_follow_each_run_to_the_next(deliveries):
    found = deliveries["after"].sql("from revisions where tier = 'all'")

    assert list(found.previous_run_id) == ["run_1", "run_2", "run_3", "run_4"]
    assert list(found.revision) == pytest.approx([1, 0.5, 0, 0])
    assert list(found.net_revision) == pytest.approx([1, -0.5, 0, 0])
    assert list(found.scored) == [3000, 3600, 3000, 3000]


def test_a_few_viral_series_neither_raise_drift_nor_hide_it(tmp_path):
    world, runs = World(seed=2, common_swing=0.1), Runs(tmp_path)
    world.y[1::150, 31] *= 2000  # four series of tier 2
    world.y[2::150, 31] *= 2000  # and of tier 3, whose other series have fallen
    world.y[world.tier == "tier_3", 31] *= 0.5
    runs.publish(world.results(30), only=["forecasts"])
    built = runs.publish(world.results(31), only=["drift"])
    bias = built.sql("from drift where measure = 'bias'").set_index("tier")

    assert abs(bias.observed.tier_2) < 0.1
    assert bias.observed.tier_3 == pytest.approx(2 * 0.5 / 1.5, abs=0.1)
    assert (bias.is_drifting.tier_2, bias.is_drifting.tier_3) == (False, True)
