"""Totals against known truth, and against what they may not depend on."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from tests.decisions.support import MEMBERS, correlated, panel_of, ragged
from tests.engine.support import COLUMNS, ROUNDING, run_engine

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.settings import ForecastSettings
from truecast.core.settings.forecasting import horizon_of
from truecast.hierarchy.spans import spans_at

HORIZON = 6


def run(panel, folder, shards=None, **asked):
    usual = {"horizon": HORIZON, "origins": 1, "models": ["ses"]}
    return run_engine(panel, folder, shards, **usual | asked)[0]


@pytest.mark.parametrize(("across", "over_time"), [(0, 0), (0.8, 0), (0, 1), (0.5, 1)])
def test_widths_follow_the_true_correlation(across, over_time, tmp_path):
    panel = panel_of(correlated(20, across, over_time))
    rows = run(panel, tmp_path, total_by=["region"], total_over=["6"])("totals")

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
        assert 0.9 < (these.q90 - these.q10).mean() / (2 * 1.2816 * truth) < 1.2
    assert (np.diff(rows[COLUMNS]) >= 0).all()


def test_nothing_after_the_cutoff_shapes_a_total(tmp_path):
    y = correlated(2, 0.5, 0.5, 46)
    y[3, 37:39] = np.nan
    # Some series stop, one starts, and the rest are five times as large.
    other = [np.r_[row[:40], 5 * row[40 : 46 - 2 * (n % 8 == 1)]] for n, row in enumerate(y)]
    price = np.random.default_rng(0).random((17, 52))
    panels = panel_of(y), panel_of([*other, y[0, 42:]], starts=42 * (np.arange(17) == 16))
    asked = dict(models=[], total_by=["region", "all"], total_over=["2-4", "quarter"])
    one, two = (
        run(replace(panel, known={"price": ragged(price[: len(panel)])}), tmp_path / name, **asked)
        for name, panel in zip("ab", panels, strict=True)
    )

    for name, keys in [
        ("total_backtests", ["total_by", "name", "first_step", "last_step"]),
        ("backtests", ["model", "unique_id", "step"]),
    ]:
        both = one(name).merge(two(name), on=keys)
        assert len(both) > 50
        for column in ("mean", *COLUMNS):
            np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], rtol=ROUNDING)
    whole = "total_by == 'all' and first_step == 2 and last_step == 4"
    assert one("total_backtests").query(whole).y.item() == pytest.approx(y[:, 41:44].sum())
    assert (
        two("total_backtests").query("name == 'all' and last_step == 6").empty
    )  # too many stopped


@pytest.mark.parametrize("y", [[5], [5, 7], [3] * 30, [0] * 30, [0, 0, 0, 4] * 9, [-2, 1.5] * 9])
def test_one_awkward_series_has_finite_ordered_totals(y, tmp_path):
    asked = dict(total_by=["all"], total_over=["6", "quarter"], lead_time="2")
    quantiles = run(panel_of([y]), tmp_path, **asked)("totals")[COLUMNS].to_numpy()

    assert np.isfinite(quantiles).all()
    assert (np.diff(quantiles) >= 0).all()
    assert quantiles.min() >= 0 or min(y) < 0


def test_means_add_up_whatever_the_shards(tmp_path):
    rows = [row[:29] for row in correlated(3, 0.5, 0.5, 30)]
    rows[5], rows[6] = rows[5][:10], rows[6][:27]  # one stopped, and one is late
    rows[7] = np.append(rows[7], 90)  # and one is a month ahead
    asked = dict(horizon=3, total_by=["region", "all"], total_over=["3"])
    one, three = (run(panel_of(rows), tmp_path / str(n), n, **asked) for n in (1, 3))

    for name in ("totals", "total_backtests", "forecasts"):
        pd.testing.assert_frame_equal(one(name), three(name), rtol=ROUNDING)
    each = (
        three("forecasts").query("'1972-06' <= ds <= '1972-08'").groupby("unique_id")["mean"].sum()
    )
    found = one("totals").query("first_step < last_step").set_index("name")
    assert found["mean"]["s0006"] == pytest.approx(each["s0006"])
    assert found["mean"]["0"] == pytest.approx(each[: MEMBERS - 1].sum() + 90)
    assert found["mean"]["all"] == pytest.approx(found["mean"][["0", "1", "2"]].sum())
    assert found.series["0"] == MEMBERS - 1


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """Counts up to Tuesday 12 May, with Sundays closed and promotions in every shop at once."""
    random, days = np.random.default_rng(0), pd.date_range("1970-01-01", "1970-06-30")
    promotion = (random.random(len(days)) < 0.2) * 1.0
    rates = np.geomspace(0.2, 60, 16)[:, None] * (1 + promotion) * (days.weekday < 6)
    y = random.poisson(rates)[:, :132].astype(float)
    y[15, 125], y[14, 129] = np.nan, np.nan  # a Wednesday and a Sunday
    panel = panel_of(y, "day", known={"promotion": ragged([promotion] * 16)})
    asked = dict(total_by=["region", "all"], total_over=["7", "month"], lead_time="7")
    table = run(panel, tmp_path_factory.mktemp("shops"), horizon=None, models=[], **asked)
    return table, y, rates


def test_closed_days_stay_zero_and_counts_whole(shops):
    for rows, date in [(shops[0]("forecasts"), "ds"), (shops[0]("totals"), "last_ds")]:
        is_closed = (rows[date].dt.weekday == 6) & (rows.get("first_ds", rows[date]) == rows[date])
        assert is_closed.any()
        assert (rows.loc[is_closed, ["mean", *COLUMNS]] == 0).all(axis=None)
        assert (rows[["mean", *COLUMNS]] >= 0).all(axis=None)
    assert (shops[0]("forecasts")[COLUMNS] % 1 == 0).all(axis=None)


def test_totals_know_the_promotions(shops):
    table, _, rates = shops
    rows = table("totals").query("name == 'all' and first_step == last_step")
    truth = rates.sum(axis=0)[132:][rows.last_step - 1]
    assert rows["mean"].to_numpy() == pytest.approx(truth, rel=0.15)
    assert (rows.q90 - rows.q10).sum() < 1.6 * (2 * 1.2816 * np.sqrt(truth)).sum()


def test_a_weeks_q95_is_under_the_sum_of_its_days(shops):
    weeks = shops[0]("totals").query("first_step == 1 and last_step == 7").set_index("name")
    days = shops[0]("forecasts").query("step <= 7").groupby("unique_id").q95.sum()[5:]
    assert (weeks.q95[days.index] < days).all()


def test_the_running_month_adds_its_actuals(shops):
    table, y, rates = shops
    month = table("totals").query("period == 'month'").set_index("name")
    to_come = table("forecasts").query("ds < '1970-06'").groupby("unique_id")["mean"].sum()
    passed = np.nansum(y[:, 120:], axis=1)

    assert set(zip(month.first_ds.astype(str), month.last_ds.astype(str), strict=True)) == {
        ("1970-05-01", "1970-05-31")
    }
    assert month.so_far[to_come.index][:15].tolist() == passed[:15].tolist()
    assert month.so_far["s0015"] - passed[15] == pytest.approx(rates[15, 125], rel=0.6)
    assert month["mean"]["all"] == pytest.approx(month.so_far[to_come.index].sum() + to_come.sum())
    assert (month.q025 >= month.so_far).all()


@pytest.mark.parametrize(
    "calendar",
    [
        Calendar("day"),
        Calendar("day", 7, 4),
        Calendar("business_day"),
        Calendar("month"),
        Calendar("minute", 60, timezone="Europe/Berlin"),
    ],
    ids=str,
)
@pytest.mark.parametrize("period", ["month", "quarter", "year"])
def test_the_default_horizon_reaches_the_end_of_a_running_period(calendar, period):
    settings = ForecastSettings(total_over=[period])
    first = calendar.periods(pd.date_range("2023-12-31", periods=1, tz=calendar.timezone))[0]
    spans = [spans_at(first, calendar, settings)[0]]
    for _ in range(12):  # from the first moment of each, where most is to come
        first += spans[-1].last
        spans.append(spans_at(first, calendar, settings)[0])
        assert spans[-1].first == 1
        assert spans[-1].last <= horizon_of(calendar, settings)
    days = {"month": 365, "quarter": 3 * 365, "year": 12 * 365}[period]
    lasted = np.diff(calendar.dates(np.array([first - sum(s.last for s in spans[1:-1]), first])))
    assert lasted[0] / timedelta(days=days) == pytest.approx(11 / 12, abs=0.03)


def test_a_stated_effect_is_not_reconciled_away(tmp_path):
    marks = np.zeros((8, 66))
    marks[:, 61] = 1
    panel = panel_of(correlated(1, 0.5, 0, 60), known={"event:fair": ragged(marks)})
    rows = run(panel, tmp_path, total_by=["all"], event_effects={"fair": "+3%"})
    means = rows("forecasts").groupby("step")["mean"].sum()
    assert means[2] / means[1] == pytest.approx(1.03, abs=0.002)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"total_by": ["brand"]}, "'all', 'region' or another column .* not 'brand'"),
        ({"total_over": ["13"]}, "--horizon 13"),
        ({"total_over": ["year"]}, "--horizon 12"),
        ({"total_over": ["week"]}, "frequency is monthly"),
        ({"total_over": ["5-2"]}, "such as 4-6"),
        ({"lead_time": "7"}, "--horizon 7"),
        ({"lead_time": "0"}, "from 1 up"),
        ({"lead_time": "days"}, "not 'days'"),
        ({"lead_time": "2", "service_level": "100%"}, "is 100 for 's0000'"),
    ],
)
def test_what_cannot_be_is_refused(tmp_path, asked, message):
    with pytest.raises(InputError, match=message):
        run(panel_of([[1, 2, 3]]), tmp_path, **asked)
