"""One real run with a user's forecasts, totals and costs, checked against pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from tests.pipeline.support import query, run, tourism


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder, sales = tmp_path_factory.mktemp("decisions"), tourism()
    sales.to_csv(folder / "sales.csv", index=False)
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
    flags = "--models theta --total-by all --total-over 3 --overage-cost 1 --underage-cost 4"
    outcome = run(
        folder / "sales.csv", folder / "w", "--against", folder / "old.csv", *flags.split()
    )
    assert outcome.status == 0, outcome.err
    return outcome.out, lambda sql: query(folder / "w", sql), folder / "w" / "report.html"


def test_the_summary_says_who_won(ran):
    assert "truecast beat yours points: its MASE" in ran[0]
    assert "truecast lost to yours sharp: its CRPS" in ran[0]


def test_the_report_opens_with_who_won_and_shows_the_totals(ran):
    _, sql, report = ran
    words = " ".join(re.sub("<.*?>", " ", report.read_text()).split())
    contest = sql("from head_to_head where tier = 'all' and model = 'yours points'").iloc[0]
    total = sql("from totals where total_by = 'all' and first_step < last_step").iloc[0]
    held = sql("from total_reliability where total_by = 'all' and periods = 3 and level = 80")

    assert words.index("truecast lost to yours sharp: its CRPS") < words.index("What was forecast")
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
