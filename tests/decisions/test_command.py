"""One real run with a user's forecasts, totals, orders and costs, checked against pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from tests.pipeline.support import query, run, tourism, truecast


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder, sales = tmp_path_factory.mktemp("decisions"), tourism()
    numbers = sales.unique_id.factorize()[0]
    described = sales.assign(Region=np.array([*"nsw"])[numbers % 3], Weeks=1 + numbers % 2)
    described.rename(columns={"y": "visits"}).to_csv(folder / "sales.csv", index=False)
    stock = pd.DataFrame({"unique_id": sales.unique_id.unique()[1:], "on hand": 500, "MOQ": 300})
    stock.loc[:1, ["on hand", "MOQ"]] = [[10**7, 300], [500, 10**7]]
    stock.assign(ordered=100, pack=24).to_excel(folder / "stock.xlsx", index=False)
    some = sales[sales.unique_id.isin(sales.unique_id.unique()[:9])]
    cutoffs = pd.DataFrame({"cutoff": pd.to_datetime(["2020-02-01", "2020-07-01"])})
    rows = some.merge(cutoffs, how="cross")
    rows = rows[(rows.ds - rows.cutoff).dt.days.between(1, 100)]
    sharp = {f"p{tenth}0": rows.y * (1 + (tenth - 4) / 1000) for tenth in range(1, 10)}
    systems = [
        rows.assign(system="points", forecast=rows.y * 2),
        rows.assign(system="half", forecast=rows.y * 3, p10=rows.y * 2),
        rows.assign(system="sharp", **sharp),
    ]
    pd.concat(systems).to_csv(folder / "old.csv", index=False)
    flags = "--models theta --total-by all,region --total-over 3 --overage-cost 1"
    flags += f" --underage-cost 4 --lead-time weeks --service-level 90 --stock {folder}/stock.xlsx"
    outcome = run(
        folder / "sales.csv", folder / "w", "--against", folder / "old.csv", *flags.split()
    )
    assert outcome.status == 0, outcome.err
    return outcome.out, lambda sql: query(folder / "w", sql), folder / "w" / "report.html"


def test_the_summary_says_who_won(ran):
    assert "truecast beat your points: its MASE" in ran[0]
    assert "truecast lost to your sharp: its CRPS" in ran[0]


def test_the_report_opens_with_who_won_and_shows_the_totals(ran):
    _, sql, report = ran
    words = " ".join(re.sub("<.*?>", " ", report.read_text()).split())
    contest = sql("from head_to_head where tier = 'all' and model = 'yours points'").iloc[0]
    total = sql("from totals where total_by = 'all' and first_step < last_step").iloc[0]
    held = sql("from total_reliability where total_by = 'all' and periods = 3 and level = 80")

    assert words.index("truecast lost to your sharp: its CRPS") < words.index("What was forecast")
    assert (
        f"yours points All series truecast 54 {contest.mase:.3f} {contest.your_mase:.3f}" in words
    )
    assert (
        f"all Jan 2021 Mar 2021 {total['mean']:,.0f} {total.q10:,.0f} to {total.q90:,.0f} "
        f"{held.coverage[0]:.0%} of 2"
    ) in words


def test_all_are_scored_on_the_same_rows_at_their_cutoffs(ran):
    _, sql, _ = ran
    board = sql("from leaderboard where tier = 'all'").set_index("model")
    rows = sql("from backtests join origins using (unique_id, cutoff) where model = 'yours points'")
    contest = sql("from head_to_head where tier = 'all' and model = 'yours points'").iloc[0]

    assert set(board.scored) == {9 * 2 * 3}
    assert set(sql("from backtests").cutoff.astype(str)) == {"2020-02-01", "2020-07-01"}
    assert board["rank"]["yours sharp"] == 1
    assert board.mase["yours points"] == pytest.approx((rows.y / rows.scale).mean())
    assert [contest.mase, contest.your_mase] == pytest.approx(
        board.mase[["theta", "yours points"]].tolist()
    )
    assert (contest.series_won, contest.series) == (9, 9)


def test_nothing_is_reported_of_quantiles_that_were_not_given(ran):
    _, sql, _ = ran
    board = sql("from leaderboard where model in ('yours points', 'yours half')")
    levels = sql("from reliability where model like 'yours%' and tier = 'all'")

    assert board[["rank", "crps", "coverage_80", "winkler"]].isna().all(axis=None)
    assert (set(levels.model), levels.level.tolist()) == ({"yours sharp"}, [20, 40, 60, 80])
    for table in ("calibration", "pit_histogram", "costs"):
        assert sql(f"from {table} where model like 'yours%'").empty


def test_totals_are_published_with_their_coverage(ran):
    _, sql, _ = ran
    total = sql("from totals where total_by = 'all' and first_step < last_step").iloc[0]
    past = sql("from total_backtests where total_by = 'unique_id'")
    coverage = sql("from total_reliability where total_by = 'unique_id' and level = 60").iloc[0]

    assert total["mean"] == pytest.approx(sql("from forecasts")["mean"].sum())
    assert coverage.coverage == pytest.approx(np.mean(past.y.between(past.q20, past.q80)))
    assert coverage.scored == 12 * 2


def test_each_level_has_a_leaderboard(ran):
    _, sql, report = ran
    rows = sql("from level_backtests where total_by = 'Region' and method = 'bottom_up'")
    board = sql("from level_leaderboard").set_index(["total_by", "method"])
    published = sql("from total_backtests where total_by = 'all' and first_step = last_step")
    mase = ((rows.y - rows.q50).abs() / rows.scale).mean()

    assert board.groups.groupby("total_by").max().to_dict() == {
        "all": 1,
        "Region": 3,
        "unique_id": 12,
    }
    assert board.mase["Region", "bottom_up"] == pytest.approx(mase)
    assert board.bias["all", "published"] == pytest.approx(
        published["mean"].sum() / published.y.sum() - 1
    )
    assert (
        f"{board.crps['Region', 'top_down']:.3f}"
        in report.read_text().partition("At each level")[2]
    )


def test_orders_bring_the_stock_up_in_whole_packs(ran):
    _, sql, _ = ran
    orders = sql("from orders join lead_time_demand using (unique_id) where y is null order by 1")
    stock = sql("from orders left join stock using (unique_id) order by 1")
    short = orders.order_up_to - orders.on_hand - 100
    wanted = np.where(short > 0, np.ceil(np.maximum(short, stock.minimum) / 24) * 24, 0)

    assert orders.order_up_to.tolist() == pytest.approx(orders.q90.tolist())
    assert set(orders.lead_time) == {1, 2}
    assert orders.quantity.isna().sum() == 1
    assert (orders.quantity == wanted).sum() == 11
    assert {0, 10_000_008} < set(orders.quantity)


def test_the_service_level_stands_beside_seasonal_naives(ran):
    _, sql, report = ran
    found = sql("from service_levels where tier = 'all'").set_index("model")
    for model in ("theta", "seasonal_naive"):
        rows = sql(f"from lead_time_demand where model = '{model}' and y is not null")
        assert len(rows) == found.scored[model] == 24
        assert found.achieved_service_level[model] == pytest.approx((rows.y <= rows.q90).mean())
        assert found.stock[model] == pytest.approx(rows.q90.mean())
    assert (
        f"{found.achieved_service_level['theta']:.1%}"
        in report.read_text().partition(">Orders<")[2]
    )


def test_an_export_does_not_overwrite_the_stock(ran):
    warehouse, stock = ran[2].parent, ran[2].parents[1] / "stock.xlsx"
    outcome = truecast("export", "--table", "orders", "--warehouse", warehouse, "--out", stock)
    assert "would overwrite a run's input" in outcome.err
