"""The accuracy marts, against utilsforecast, scoringrules and scipy."""

import numpy as np
import pandas as pd
import pytest
import scoringrules
from scipy import stats
from utilsforecast import losses

from truecast.tables import QUANTILES

DECILES = {column: level for column, level in QUANTILES.items() if column.endswith("0")}
METRICS = ["mase", "crps", "wql", "rmsse", "smape", "bias", "winkler", "coverage_80", "scored"]


def rows_of(backtests, model, method="conformal"):
    return backtests[(backtests.model == model) & (backtests.interval_method == method)]


def sampled(rows, tier):
    return rows[rows.is_sampled & ((rows.tier == tier) | (tier == "all"))]


def crps(rows):
    scores = [scoringrules.quantile_score(rows.y, rows[q], level) for q, level in DECILES.items()]
    return pd.Series(2 * np.mean(scores, axis=0), rows.index)


def expected_scores(rows, observations):
    """The scales come from the observations here, not from the `origins` table."""
    windows = []
    for cutoff, window in rows.groupby("cutoff"):
        window = window.drop(columns="cutoff").assign(
            loss=crps(window),
            winkler=scoringrules.interval_score(window.y, window.q10, window.q90, 0.2),
        )
        history = observations[observations.ds <= cutoff]
        scores = pd.DataFrame(
            {
                "mase": losses.mase(window, ["q50"], 12, history).set_index("unique_id").q50,
                "rmsse": losses.rmsse(window, ["mean"], 12, history).set_index("unique_id")["mean"],
                "smape": 2 * losses.smape(window, ["q50"]).set_index("unique_id").q50,
            }
        )
        means = window.groupby("unique_id")[["loss", "winkler", "scale"]].mean()
        scores = scores.assign(crps=means.loss / means.scale, winkler=means.winkler / means.scale)
        windows.append(scores.replace(np.inf, np.nan))
    return pd.concat(windows).mean().to_dict() | {
        "wql": crps(rows).sum() / rows.y.abs().sum(),
        "bias": (rows["mean"] - rows.y).sum() / rows.y.abs().sum(),
        "coverage_80": rows.y.between(rows.q10, rows.q90).mean(),
        "scored": len(rows),
    }


@pytest.mark.parametrize(
    ("model", "tier"), [("ensemble", "all"), ("drift", "tier_1"), ("auto_arima", "all")]
)
def test_leaderboard_matches_other_libraries_on_the_sample(built, backtests, model, tier):
    rows = rows_of(backtests, model).pipe(sampled, tier)
    (found,) = (
        rows_of(built.sql("from leaderboard"), model).query("tier == @tier").to_dict("records")
    )

    expected = expected_scores(rows, built.results["observations"])
    assert {metric: found[metric] for metric in METRICS} == pytest.approx(expected)


def test_every_series_is_scored_for_the_published_model(built, backtests, world):
    scores = built.sql("from series_scores where is_published").set_index("unique_id")
    unsampled = rows_of(backtests, "ensemble").query("unique_id == 's000001'")

    assert sorted(scores.index) == list(world.ids)
    expected = expected_scores(unsampled, built.results["observations"])
    assert scores.loc["s000001", METRICS].to_dict() == pytest.approx(expected)


def test_fast_models_are_ranked_on_the_same_rows_and_a_slow_one_is_not(built, world):
    board = built.sql("from leaderboard").query("tier == 'all'")
    fast, slow = board.iloc[:-1], board.iloc[-1]

    assert list(fast["rank"]) == [1, 1, 3, 4, 5]
    assert list(fast.model[:3]) == ["ensemble", "theta", "ensemble"]
    assert fast.crps.round(9).is_monotonic_increasing
    assert set(fast.series) == {world.sampled}
    assert set(fast.unscaled_series) == {1}
    assert (slow.model, slow.series, pd.isna(slow["rank"])) == ("auto_arima", world.few, True)


@pytest.mark.parametrize(
    ("rival", "suffix"), [("seasonal_naive", ""), ("ensemble", "_vs_published")]
)
def test_a_slow_model_is_compared_on_its_own_rows(built, backtests, rival, suffix):
    def window_losses(model):
        rows = rows_of(backtests, model)
        return crps(rows).groupby([rows.unique_id, rows.cutoff]).mean()

    own = window_losses("auto_arima")
    other = window_losses(rival)[own.index]
    scale = backtests.groupby(["unique_id", "cutoff"]).scale.first()[own.index]
    found = built.sql("from leaderboard where model = 'auto_arima' and tier = 'all'").iloc[0]

    assert found["skill" + suffix] == pytest.approx(
        1 - (own / scale).mean() / (other / scale).mean()
    )
    assert found["win_rate" + suffix] == pytest.approx((np.sign(other - own).mean() + 1) / 2)


def test_pinball_losses_and_steps_match_utilsforecast(built, backtests):
    rows = rows_of(backtests, "drift")
    found = built.sql("from pinball_losses where model = 'drift' and tier = 'all'")
    by_step = built.sql("from accuracy_by_step where model = 'drift' and tier = 'all'")

    for (column, level), loss in zip(QUANTILES.items(), found.loss, strict=True):
        expected = losses.quantile_loss(rows.drop(columns="cutoff"), {"drift": column}, level)
        assert loss == pytest.approx(expected.drift.mean())
    assert list(by_step.crps) == pytest.approx(
        list((crps(rows) / rows.scale).groupby(rows.step).mean())
    )


@pytest.mark.parametrize("tier", ["all", "tier_1"])
def test_friedman_and_nemenyi_match_scipy(built, backtests, tier):
    rows = sampled(backtests, tier).query("model != 'auto_arima'")
    table = crps(rows).groupby([rows.unique_id, rows.model, rows.interval_method]).sum()
    table = table.astype("float32").unstack(["model", "interval_method"])
    series, models = table.shape
    found = built.sql(f"from model_ranks where tier = '{tier}'")
    found = found.set_index(["model", "interval_method"])

    assert found.mean_rank.to_dict() == pytest.approx(table.rank(axis=1).mean().to_dict())
    statistic = stats.friedmanchisquare(*table.to_numpy(float).T).statistic
    assert found.friedman_statistic.to_numpy() == pytest.approx(statistic)
    spread = np.sqrt(models * (models + 1) / 12 / series)
    difference = stats.studentized_range.ppf(0.95, models, np.inf) * spread
    assert found.critical_difference.to_numpy() == pytest.approx(difference, rel=1e-3)
    assert set(found.index[found.is_tied_with_best]) == {
        ("ensemble", "conformal"),
        ("theta", "conformal"),
    }
