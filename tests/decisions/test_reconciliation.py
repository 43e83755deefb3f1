"""Reconciliation against hierarchicalforecast, and the groups' series against plain sums."""

from dataclasses import replace

import numpy as np
import pytest
from hierarchicalforecast.methods import BottomUp, MinTrace, TopDown
from tests.decisions.support import panel_of, ragged

from truecast.hierarchy.comparison import Comparison, Sample
from truecast.hierarchy.groups import Groups
from truecast.hierarchy.like_for_like import LikeForLike
from truecast.hierarchy.reconciliation import DEFAULT, by_each_method
from truecast.models.forecast import QuantileForecast


def hierarchy(total_by, sds, seed=0):
    """The summing matrix with the series last, base forecasts, and ours by each method."""
    panel = panel_of(np.ones((24, 1)), static={"brand": np.arange(24) % 4})
    groups, random = Groups.of(panel, total_by), np.random.default_rng(seed)
    summing = np.vstack([groups.members.toarray(), np.eye(24)])
    base = summing @ random.uniform(5, 50, (24, 3)) * random.uniform(0.8, 1.2, (len(summing), 3))
    variances, n = np.broadcast_to(sds(len(summing))[:, None] ** 2, base.shape), len(groups)
    ours = by_each_method(
        groups.members, base[n:], variances[n:], base[:n], variances[:n], groups.is_top
    )
    return summing, base, {method: summing @ means for method, means in ours.items()}


@pytest.mark.parametrize(
    "total_by", [["all", "region"], ["region", "brand", "region+brand", "all"]]
)
def test_mint_and_bottom_up_agree_with_hierarchicalforecast(total_by):
    summing, base, ours = hierarchy(total_by, lambda count: 1.0 + np.arange(count) % 7)
    errors = (1.0 + np.arange(len(base)) % 7)[:, None] * [1, 1, 1, -1]
    theirs = MinTrace("wls_var")(summing, base, errors, 0 * errors)["mean"]
    assert ours["mint_variance"] == pytest.approx(theirs, rel=1e-5)
    assert ours["bottom_up"] == pytest.approx(BottomUp()(summing, base)["mean"])

    summing, base, ours = hierarchy(total_by, np.ones)
    theirs = MinTrace("wls_struct")(summing, base)["mean"]
    assert ours["mint_structural"] == pytest.approx(theirs, rel=1e-5)


def test_top_down_agrees_with_hierarchicalforecast():
    summing, base, ours = hierarchy(["all"], np.ones)
    tags = {"all": np.array([0]), "series": np.arange(1, 25)}
    theirs = TopDown("forecast_proportions")(summing, base, tags=tags)["mean"]
    assert ours["top_down"] == pytest.approx(theirs)


def test_the_method_that_has_been_best_by_then_is_chosen():
    def sample(level):
        errors = {DEFAULT: [2, 2, 0, 0], "top_down": [1, 1, 9, 9]}
        made = {
            m: QuantileForecast(values=np.tile(np.c_[e], (1, 1, 13))) for m, e in errors.items()
        }
        return Sample(level, 10, np.array(["a"]), made, np.zeros((1, 4)), np.ones((2, 1)))

    comparison = Comparison([sample("unique_id"), sample("all")])
    chosen = [comparison.choose([DEFAULT, "top_down"], cutoff).model for cutoff in (10, 12, 14)]
    assert chosen == [DEFAULT, "top_down", DEFAULT]


def like_for_like(panel):
    return LikeForLike.of(panel, Groups.of(panel, ["all"]), panel.ends >= panel.common_end, 6)


def test_a_groups_series_is_the_sum_where_no_member_comes_or_goes():
    y = np.random.default_rng(0).normal(3, 5, (6, 40))
    assert like_for_like(panel_of(y)).panel.y[0] == pytest.approx(y.sum(axis=0))


def test_a_launch_a_stop_and_a_gap_make_no_jump():
    season = 1 + 0.3 * np.sin(np.arange(60))
    rows = [10 * season, 20 * season[:30], 30 * season, 40 * season[45:]]
    rows[0][20:23] = np.nan
    found = like_for_like(panel_of(rows, starts=np.array([0, 0, 0, 45])))
    assert found.panel.y[0] * found.shares_at(np.array([0]), 59) == pytest.approx(80 * season)


def test_a_groups_covariate_is_weighted_by_size():
    panel = panel_of([np.full(30, 1), np.full(30, 3)])
    panel = replace(panel, known={"price": ragged([np.full(36, 10), np.full(36, 2)])})
    assert like_for_like(panel).panel.known["price"][0][-6:] == pytest.approx(4)
