"""Totals against known truth, and against what they may not depend on."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from tests.engine.support import run_engine

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.core.settings import ForecastSettings
from truecast.hierarchy.totals import totals_at
from truecast.tables import QUANTILES

HORIZON, MEMBERS = 6, 8


def panel_of(rows):
    ids = np.array([f"s{number:04}" for number in range(len(rows))], object)
    y = Ragged(np.concatenate(rows, dtype=float), offsets_of(np.array([*map(len, rows)])))
    regions = (np.arange(len(rows)) // MEMBERS).astype(str).astype(object)
    return Panel(ids, np.zeros(len(rows), int), y, Calendar("month"), static={"region": regions})


def correlated(regions, across, over_time, length=126):
    """Shocks of size 1, which correlate within a region and linger."""
    random = np.random.default_rng(0)
    common = random.standard_normal((regions, length)).repeat(MEMBERS, axis=0)
    shocks = np.sqrt(across) * common + np.sqrt(1 - across) * random.standard_normal(common.shape)
    return 100 + lfilter([1], [1, -over_time], shocks)


def totals(panel, cutoff, means, **asked):
    settings = ForecastSettings(horizon=HORIZON, **asked)
    parts = totals_at(cutoff, means, panel, settings)
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True)


@pytest.mark.parametrize(("across", "over_time"), [(0, 0), (0.8, 0), (0, 1), (0.5, 1)])
def test_widths_follow_the_true_correlation(across, over_time):
    y = correlated(20, across, over_time)
    best = 100 + (y[:, [119]] - 100) * over_time ** np.arange(1, HORIZON + 1)
    rows = totals(panel_of(y), 119, best, total_by=["region"], total_over=["6"])

    over_steps = np.linalg.norm(np.cumsum(over_time ** np.arange(HORIZON)))
    over_series = np.sqrt(MEMBERS + across * MEMBERS * (MEMBERS - 1))
    for total_by, periods, truth in [
        ("unique_id", 6, over_steps),
        ("region", 1, over_series),
        ("region", 6, over_steps * over_series),
    ]:
        these = rows[
            (rows.total_by == total_by) & (rows.first_step == 1) & (rows.last_step == periods)
        ]
        assert 0.9 < (these.q90 - these.q10).mean() / (2 * 1.2816 * truth) < 1.35
    assert (np.diff(rows[list(QUANTILES)]) >= 0).all()


def test_nothing_after_the_cutoff_shapes_a_total():
    y, means = correlated(2, 0.5, 0.5, 46), np.full((16, HORIZON), 100.0)
    y[3, 37:39] = np.nan
    other = [np.r_[row[:40], 5 * row[40 : 46 - 2 * (n % 4)]] for n, row in enumerate(y)]
    one, two = (
        totals(panel_of(rows), 39, means, total_by=["region", "all"], total_over=["2-4"])
        for rows in (y, other)
    )

    pd.testing.assert_frame_equal(one.drop(columns="y"), two.drop(columns="y"), check_exact=True)
    whole = "total_by == 'all' and first_step == 2 and last_step == 4"
    assert one.query(whole).y.item() == pytest.approx(y[:, 41:44].sum())
    assert two.query(whole).y.isna().all()  # too many of its series stopped


@pytest.mark.parametrize("y", [[5], [5, 7], [3] * 30, [0] * 30, [0, 0, 0, 4] * 9, [-2, 1.5] * 9])
def test_one_awkward_series_has_finite_ordered_totals(y):
    means = np.full((1, HORIZON), np.mean(y))
    rows = totals(panel_of([y]), len(y) - 1, means, total_by=["all"], total_over=["6"])

    quantiles = rows[list(QUANTILES)].to_numpy()
    assert np.isfinite(quantiles).all()
    assert (np.diff(quantiles) >= 0).all()
    assert quantiles.min() >= 0 or min(y) < 0


def test_means_add_up_whatever_the_shards(tmp_path):
    rows = list(correlated(3, 0.5, 0.5, 30))
    rows[5] = rows[5][:15]  # it stopped
    asked = dict(horizon=3, origins=1, models=["theta"], total_by=["region"], total_over=["3"])
    one, three = (run_engine(panel_of(rows), tmp_path / str(n), n, **asked)[0] for n in (1, 3))

    for name in ("totals", "total_backtests"):
        pd.testing.assert_frame_equal(one(name), three(name), check_exact=True)
    each = three("forecasts").groupby("unique_id")["mean"].sum()
    found = one("totals").query("first_step < last_step").set_index("name")
    assert found["mean"][each.index].tolist() == pytest.approx(each.tolist())
    assert found["mean"]["0"] == pytest.approx(each[:MEMBERS].drop("s0005").sum())
    assert found.series["0"] == MEMBERS - 1


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"total_by": ["brand"]}, "'all', 'region', not 'brand'"),
        ({"total_over": ["13"]}, "--horizon 13"),
        ({"total_over": ["5-2"]}, "such as 4-6"),
    ],
)
def test_a_total_that_cannot_be_is_refused(tmp_path, asked, message):
    with pytest.raises(InputError, match=message):
        run_engine(panel_of([[1, 2, 3]]), tmp_path, **asked)
