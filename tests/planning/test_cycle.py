"""Three deliveries through the command, with a stock-out, a launch, overrides and odd values."""

import shutil

import numpy as np
import pandas as pd
import pytest
from tests.pipeline.support import assert_same_results, marts, query, truecast
from tests.planning.support import DAYS, ELASTICITY, ITEMS, shop, until

from truecast.warehouse import publishing
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.scoring import Scoring

FLAGS = "--horizon 14 --origins 2 --preset fast --known promo --known price --value units"
FLAGS += " --stockout out --like like --total-by store --lead-time 7"
OUT, NEW = "01/tea", "02/rye"
ODD = {"01/rye": 10, "03/rye": 3, "04/rye": 0.2, "04/jam": 0}
OVERRIDES = """store;item;from;to;value;reason;author
1;JAM;{0:%d.%m.%Y};{1:%d.%m.%Y};+50%;Fair;Ana
03;;{0:%d.%m.%Y};;-140;Roadworks;Ben
04;tea;{0:%d.%m.%Y};;500;;
"""


@pytest.fixture(scope="module")
def world():
    rows = shop()
    rows["out"] = (rows.unique_id == OUT) & rows.date.between(DAYS[189], DAYS[209])
    rows["like"] = np.where(rows.unique_id == NEW, "jam", "")
    is_fair = (rows.unique_id == "01/jam") & rows.date.between(DAYS[210], DAYS[212])
    odd = rows.unique_id.map(ODD).fillna(1).where(rows.date == DAYS[216], 1)
    rows["units"] *= ~rows.out * np.where(is_fair, 1.5, 1) * odd
    is_early = (rows.unique_id == "03/tea") & (rows.date < DAYS[100])
    return rows[~is_early & ((rows.unique_id != NEW) | (rows.date >= DAYS[212]))]


@pytest.fixture(scope="module")
def cycle(world, tmp_path_factory):
    """Each run's tables and what it printed, and the first one's what-if."""
    folder, found = tmp_path_factory.mktemp("cycle"), {}
    (folder / "overrides.csv").write_text(OVERRIDES.format(DAYS[210], DAYS[212]))
    (folder / "plan.csv").write_text(f"item,date,price,promo\njam,{DAYS[214]:%F},1.6,no\n")
    warehouse = "--warehouse", folder / "w"
    for name, day, more in [
        ("plain", 210, []),
        ("planned", 210, ["--overrides", folder / "overrides.csv"]),
        ("next", 217, ["--shards", 3]),
    ]:
        until(world, day).to_csv(folder / "sales.csv", index=False)
        outcome = truecast("run", folder / "sales.csv", *warehouse, *FLAGS.split(), *more)
        assert outcome.status == 0, outcome.err
        found[name] = marts(folder / "w") | {"printed": outcome.out}
        if name == "plain":
            files = sorted((folder / "w").rglob("*"))
            out = folder / "whatif.parquet"
            outcome = truecast("whatif", folder / "plan.csv", *warehouse, "--out", out)
            assert (outcome.err, sorted((folder / "w").rglob("*"))) == ("", files)
            found["whatif"] = outcome.out, pd.read_parquet(out)
    return found | {"folder": folder}


def ahead(tables, world):
    rows = tables["forecasts"].merge(world[["unique_id", "ds", "truth"]], how="left")
    return rows[rows.ds >= DAYS[210]]


def test_drivers_add_up_to_every_published_mean(cycle):
    tables = cycle["plain"]
    sums = tables["drivers"].groupby(["unique_id", "ds"]).effect.sum()
    means = tables["forecasts"].set_index(["unique_id", "ds"])["mean"].sort_index()
    assert sums.to_dict() == pytest.approx(means.to_dict(), rel=1e-11)
    assert set(tables["drivers"].driver) == {
        "baseline",
        "season",
        "promo",
        "price",
        "reconciliation",
    }


def test_another_price_changes_what_it_should(cycle, world):
    printed, rows = cycle["whatif"]
    rows = rows.assign(ds=pd.to_datetime(rows.ds)).merge(world[["unique_id", "ds", "ordinary"]])
    changed = rows[rows.ds == DAYS[214]]
    assert set(rows.item) == {"jam"}
    assert changed["mean"].tolist() == pytest.approx(changed.ordinary * 0.8**ELASTICITY, rel=0.1)
    assert (rows.published + rows.change).tolist() == pytest.approx(rows["mean"])
    total = ahead(cycle["plain"], world)["mean"].sum()
    assert f"{total:,.0f} {total + rows.change.sum():,.0f}" in " ".join(printed.split())


def test_a_stock_out_is_neither_learnt_nor_scored(cycle, world):
    tables, flagged = cycle["plain"], world[world.out]
    rows = ahead(tables, world).query("unique_id == @OUT")
    assert len(rows) == 14
    assert rows["mean"].sum() == pytest.approx(rows.truth.sum(), rel=0.1)
    assert tables["backtests"].merge(flagged[["unique_id", "ds"]]).empty
    for each in (tables, cycle["next"]):
        assert each["stockouts"].ds.tolist() == flagged.ds.tolist()
        assert each["stockouts"].lost_sales.sum() == pytest.approx(flagged.truth.sum(), rel=0.08)


def test_a_new_item_sells_like_its_model_from_its_launch_and_is_in_its_total(cycle, world):
    tables = cycle["plain"]
    rows = ahead(tables, world)
    new, store = rows[rows.unique_id == NEW], rows[rows.unique_id.str.startswith("02")]
    assert set(new.tier) == set(tables["series"].query("unique_id == @NEW").status) == {"new"}
    assert (new.q975 == 0).tolist() == [True] * 2 + [False] * 12
    assert new["mean"].sum() == pytest.approx(
        new.truth.sum() * ITEMS["jam"] / ITEMS["rye"], rel=0.15
    )
    assert (new.q90 >= 2 * new.q10).all()
    assert tables["totals"].query("name == '02'")["mean"].sum() == pytest.approx(
        store["mean"].sum()
    )
    assert tables["orders"].set_index("unique_id").order_up_to[NEW] > new["mean"][:7].sum()
    assert set(tables["backtests"].query("tier == 'new'").unique_id) == {"03/tea"}
    assert "new" in set(tables["reliability"].tier)


def test_overrides_make_the_plan_and_leave_the_forecasts(cycle):
    plain, planned = cycle["plain"], cycle["planned"]
    pd.testing.assert_frame_equal(plain["forecasts"], planned["forecasts"])
    assert (
        plain["plan"].final.tolist()
        == plain["forecasts"].sort_values(["unique_id", "ds"])["mean"].tolist()
    )
    plan = planned["plan"].assign(change=lambda rows: rows.final - rows.forecast)
    fair, works = (plan[plan.reason == reason] for reason in ("Fair", "Roadworks"))
    assert (fair.final / fair.forecast).tolist() == pytest.approx([1.5] * 3)
    assert works.change.tolist() == pytest.approx(-140 * works.forecast / works.forecast.sum())
    assert ((plan.change != 0).sum(), (plan.final == 500).sum()) == (7, 1)

    totals = planned["plan_totals"].set_index(["name", "first_ds"]).final
    sums = plan[plan.ds >= DAYS[210]].groupby([plan.unique_id.str[:2], "ds"]).final.sum()
    assert totals.to_dict() == pytest.approx(sums.to_dict())
    before, after = (each["orders"].set_index("unique_id").order_up_to for each in (plain, planned))
    assert after["01/jam"] - before["01/jam"] == pytest.approx(fair.change.sum())
    assert after["03/jam"] < before["03/jam"]


def test_value_added_tells_who_helped(cycle, world):
    assert cycle["planned"]["value_added"].empty
    added = cycle["next"]["value_added"].set_index(["author", "reason", "step"])
    rows = cycle["planned"]["plan"].query("author == 'Ana'").merge(world, on=["unique_id", "ds"])
    errors = [(rows[step] - rows.units).abs().mean() for step in ("forecast", "final")]
    assert added.mae["Ana", "Fair"][["forecast", "final"]].tolist() == pytest.approx(errors)
    assert added.value_added["Ana", "all", "final"] == pytest.approx(1 - errors[1] / errors[0])
    assert added.value_added["Ana", "all", "final"] > 0.5 > 0 > added.value_added["", "", "final"]
    assert set(added.scored["all", "all"]) == {7}
    assert cycle["next"]["plan"].reason.isna().all()


def test_odd_values_lead_the_exceptions_and_reach_the_digest(cycle):
    first, later = (cycle[name]["exceptions"].set_index("unique_id") for name in ("plain", "next"))
    assert first.kind[[NEW, OUT]].tolist() == ["new", "stockout"]
    assert "WARNING" not in cycle["plain"]["printed"]
    assert set(ODD) <= set(later.index[:5])  # beside the new item, which sold twice its model's
    assert later.kind[["01/rye", "04/jam"]].tolist() == ["outside_interval", "stockout"]
    assert later.impact.dropna().is_monotonic_decreasing
    digest = cycle["next"]["printed"].partition("WARNING exceptions")[2]
    assert all(f"series: {name}," in digest for name in ODD)
    page = (cycle["folder"] / "w" / "report.html").read_text().partition("What needs attention?")[2]
    assert page.index('data-find="01/rye"') < page.index('data-find="03/rye"') < page.index("</ul>")


def test_an_override_that_matches_nothing_stops_the_run_with_its_row(cycle):
    folder = cycle["folder"]
    flags = "--warehouse", folder / "w", *FLAGS.split(), "--overrides", folder / "overrides.csv"
    outcome = truecast("run", folder / "sales.csv", *flags)
    assert (outcome.status, "Row 2 has no date in the forecast" in outcome.err) == (2, True)
    assert len(query(folder / "w", "from overrides")) == 7


def test_scoring_by_shard_gives_the_same_tables(cycle, tmp_path, monkeypatch):
    """Though the rows of reconciled series and of new items are in no shard's own file."""
    warehouse = Warehouse(shutil.copytree(cycle["folder"] / "w", tmp_path / "w", symlinks=True))
    run, build = warehouse.record.last_success, warehouse.build("again")
    shards = sorted(file.stem for file in warehouse.results(run).glob("series/shard_*"))
    monkeypatch.setattr(publishing, "MOST_COPIED", 0)

    publishing.require_sound(publishing.make(warehouse, build, run, None, Scoring(shards, map)))
    publishing.publish(warehouse, build)

    assert len(shards) == 3
    filled = {name: rows for name, rows in cycle["next"].items() if name != "printed" and len(rows)}
    assert_same_results(filled, marts(warehouse.root))
