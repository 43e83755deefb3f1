"""The report and the page of one series, in a real browser."""

import base64
import json
import re
import shutil
import unicodedata
from threading import Thread
from xml.etree import ElementTree

import dagster as dg
import pytest
from tests.pipeline.support import instance_of, query, statuses, truecast
from tests.report.support import GAPPY, MARKUP, edited, multiply

from truecast.report import gallery, pages
from truecast.report.directory import directory
from truecast.report.server import ReportServer
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results


def shown(page):
    return page.locator("#cards h3").all_text_contents()


def test_a_run_writes_a_report_that_answers_as_the_marts_do(published, visit):
    warehouse, printed = published
    assert str(warehouse / "report.html") in printed
    page = visit(warehouse / "report.html")

    assert "12 series" in page.inner_text("#what")
    # The clocks go forward in those six hours.
    assert "31 Mar 2024, 00:00 to 31 Mar 2024, 06:00" in page.inner_text("#what")
    best = query(warehouse, "from leaderboard where is_published and tier = 'all'").iloc[0]
    assert f"{abs(best.skill):.0%} {'less' if best.skill > 0 else 'more'}" in page.inner_text(
        "#skill"
    )
    assert f"{best.crps:.3f}" in page.locator(".leaderboard .published").first.inner_text()
    tiers = query(warehouse, "from reliability join calibration using (tier, is_published)")
    tiers = tiers[tiers.is_published & (tiers.level == 80)]
    assert len(tiers) == 3
    for row in tiers.itertuples():
        name = "All series" if row.tier == "all" else row.tier
        cells = page.locator("#trust tr", has_text=name).locator("td").all_inner_texts()
        assert cells[1:] == [f"{row.coverage:.0%}", row.verdict]
    live = query(warehouse, "from live_accuracy where tier = 'all'").iloc[0]
    assert f"{live.mase:.2f}\n{live.promised_mase:.2f}" in page.inner_text("#live")
    charts = {"#intervals": 9, "#models": 3, "#steps": 2, "#live": 2, "#cards": 12}
    assert {part: page.locator(f"{part} .chart").count() for part in charts} == charts


def test_series_are_searched_and_ordered_and_their_gaps_marked(warehouse, visit):
    page = visit(warehouse / "report.html")
    assert shown(page) == query(warehouse, "from series order by volume desc").unique_id.tolist()
    page.select_option("#order", "mase")
    worst = query(warehouse, "from series_scores where is_published order by mase desc").unique_id
    assert shown(page) == worst.tolist()
    assert page.locator("#cards article:has(.filled) h3").all_text_contents() == [GAPPY]

    page.fill("#search", "007 <IMG")
    assert shown(page) == [f"{MARKUP}/007"]
    page.fill("#search", "no such thing")
    assert page.is_visible("#none")
    page.fill("#search", "KOLN 007")
    assert shown(page) == ["</script>Köln/007"]
    page.click("#hardest [data-find]")
    assert shown(page) == [worst[0]]


def test_each_series_has_its_numbers_in_a_table_and_on_hover(warehouse, visit):
    page = visit(warehouse / "report.html")
    page.fill("#search", GAPPY)
    last = query(warehouse, f"from forecasts where unique_id = '{GAPPY}' and step = 6").iloc[0]
    numbers = [f"{last[name]:.4g}" for name in ("q50", "mean", "q10", "q90")]
    page.click("#cards summary")
    cells = page.locator("#cards tr").last.locator("td").all_inner_texts()
    assert cells == ["31 Mar 2024, 06:00", *numbers[:2], " to ".join(numbers[2:])]
    chart = page.locator("#cards .chart")
    chart.hover(position={"x": chart.bounding_box()["width"] - 16, "y": 60})
    assert page.inner_text("#cards output").startswith(f"{cells[0]}\nmedian {numbers[0]}")


def test_no_table_hides_its_numbers_on_a_phone(warehouse, visit):
    page = visit(warehouse / "report.html")
    spills = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    assert page.locator(".scroll").count() > 12
    assert page.locator(".scroll").evaluate_all(spills) == 0


def test_the_served_report_finds_and_draws_any_series_for_this_machine_alone(warehouse, browser):
    with ReportServer(Warehouse(warehouse), 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page(base_url=f"http://127.0.0.1:{server.server_port}")
        page.goto("/")
        page.fill("#search", "koln 2024")
        with page.expect_navigation():
            page.press("#search", "Enter")
        page.click("#cards h3 a")
        assert page.inner_text("h1") == "</script>Köln/2024-01"
        assert page.locator("#drivers .chart").count() == 1
        assert page.request.get("/series?id=nothing").status == 404
        assert page.request.get("/truecast.duckdb").status == 404
        assert page.request.post("/").status == 501
        assert page.request.get("/", headers={"Host": "example.org"}).status == 403
        assert server.server_address[0] == "127.0.0.1"
        page.close()
        server.shutdown()


def test_a_large_panel_shows_its_largest_and_worst_series(warehouse, tmp_path, visit):
    with edited(warehouse, tmp_path / "large") as connection:
        multiply(connection, 200)
        connection.execute("update runs set series = 2400")
    truecast("report", "--warehouse", tmp_path / "large", "--out", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert f"{gallery.OF_MORE} of 2,400 series" in page.inner_text("#series")
    assert {name.rpartition("#")[2] for name in shown(page)} == {"199"}
    page.select_option("#order", "mase")
    assert {name.rpartition("#")[2] for name in shown(page)} == {"0"}
    page.click("#more")
    assert len(shown(page)) == 60
    page.fill("#search", f"{GAPPY}#100")
    assert (shown(page), page.locator("#cards .chart").count()) == ([f"{GAPPY}#100"], 0)
    assert page.locator("#cards tr:visible").count() == 1 + 6


def test_ids_come_before_numbers_where_room_is_short(warehouse):
    with Warehouse(warehouse).read() as connection:
        texts = [directory(Results(connection), [GAPPY], room) for room in (400, 1200, 10_000)]
    counts = [(len(each["ids"]), len(each["numbers"])) for each in map(json.loads, texts)]
    assert counts[0][0] < 12 == counts[1][0] == counts[2][1]
    assert counts[0][1] == 1 < counts[1][1] < 12
    assert len(texts[1].encode()) < 1200 + 40
    assert "<" not in texts[2]


def test_the_longest_horizon_keeps_the_page_small(warehouse, tmp_path):
    with edited(warehouse, tmp_path / "long") as connection:
        connection.execute("""
            update runs set horizon = 10000;
            create or replace table forecasts as
            select forecasts.* replace (n as step, ds + to_hours(n) as ds)
            from forecasts, range(1, 10001) as steps(n) where step = 1;
            create or replace table observations as
            select observations.* replace (ds - to_days(11 * n::int) as ds, true as is_filled)
            from observations, range(120) as copies(n);
        """)
    assert truecast("report", "--warehouse", tmp_path / "long").status == 0
    assert 1e6 < (tmp_path / "long" / "report.html").stat().st_size < 10e6


def test_faults_are_put_in_plain_words(warehouse, tmp_path, visit):
    with edited(warehouse, tmp_path / "poor") as connection:
        connection.execute("""
            update calibration set verdict = if(tier = '<i>007</i>', 'too narrow', 'biased');
            update reliability set coverage = 0.61;
            update pit_histogram set share = if(pit_low < 0.45, 0.14, 0.06);
            update leaderboard set skill = -0.25, bias = 1.99;
            update series set status = 'stopped' where unique_id like '%007';
        """)
    truecast("report", "--warehouse", tmp_path / "poor")
    page = visit(tmp_path / "poor" / "report.html")
    assert "25% more error" in page.inner_text("#skill")
    for words in (
        "Intervals are too narrow in <i>007</i>. The 80% interval held 61% of actuals.",
        "Forecasts ran high in <i>2024-01</i>. 70% of actuals fell under the median",
        "Errors were 25% larger than naive in <i>007</i>. Repeating yesterday did better",
        "Means ran 199% high in <i>007</i>.",
        "6 series ended long before the others.",
    ):
        assert words in page.inner_text("#attention")


def test_a_stopped_run_says_so_above_the_last_good_results(warehouse, tmp_path, visit):
    copy = shutil.copytree(warehouse, tmp_path / "warehouse", symlinks=True)
    (tmp_path / "notes.csv").write_text("<img src=x>,b\nnot,data\n")
    outcome = truecast("run", tmp_path / "notes.csv", "--warehouse", copy)
    assert outcome.status == 2
    page = visit(copy / "report.html")
    assert "The latest run did not finish" in page.locator("main > *").first.inner_text()
    before = visit(warehouse / "report.html").inner_text("#attention")
    assert visit(copy / "report.html").inner_text("#attention") == before
    assert page.locator("#alerts .error").all_inner_texts() == ["error"]
    assert "12 series" in page.inner_text("#what")

    with edited(copy, tmp_path / "mended") as connection:
        connection.execute("update runs set started_at = now() where status = 'succeeded'")
    truecast("report", "--warehouse", tmp_path / "mended")
    assert "past error" in visit(tmp_path / "mended" / "report.html").inner_text("#alerts")

    with edited(copy, tmp_path / "never") as connection:
        connection.execute("delete from runs where status = 'succeeded'")
    truecast("report", "--warehouse", tmp_path / "never")
    assert visit(tmp_path / "never" / "report.html").inner_text("h1") == "No forecast yet"


def test_a_run_outlives_its_report_and_one_short_series_has_pages(tmp_path, monkeypatch, visit):
    (tmp_path / "two.csv").write_text("date,sold\n2024-01-01,3\n2024-01-02,3\n")
    warehouse = tmp_path / "warehouse"
    Warehouse(warehouse).create()
    (warehouse / "report.html").write_text("an earlier run's")
    with monkeypatch.context() as patch:
        patch.setattr(pages, "_templates", lambda: 1 / 0)
        outcome = truecast(
            "run", tmp_path / "two.csv", "--warehouse", warehouse, "--preset", "fast"
        )
    assert (outcome.status, statuses(warehouse)) == (0, ["succeeded"])
    assert "The report could not be written" in outcome.out
    assert not (warehouse / "report.html").exists()

    truecast("report", "--warehouse", warehouse)
    page = visit(warehouse / "report.html")
    assert "Not known yet" in page.inner_text("#trust")
    assert "No backtest stands behind 28 forecasts" in page.inner_text("#attention")
    truecast("plot", "sold", "--warehouse", warehouse)
    assert visit(warehouse / "plots" / "sold.html").locator(".pill").count() == 28


def test_plot_draws_a_series_with_its_backtests_and_residuals(warehouse, tmp_path, visit):
    name = f"{MARKUP}/2024-01"
    truecast("plot", name, "--warehouse", warehouse, "--out", tmp_path / "one.html")
    page = visit(tmp_path / "one.html")
    assert page.inner_text("h1") == name
    cutoffs = (
        "select distinct timezone('Europe/Berlin', cutoff) as c from backtests order by c desc"
    )
    titles = [f"Backtest from {c:%-d %b %Y, %H:%M}" for c in query(warehouse, cutoffs).c]
    assert page.locator("#backtests figcaption").all_inner_texts() == titles
    assert page.locator("#residuals .chart").count() == 3

    truecast("plot", name, "--warehouse", warehouse, "--out", tmp_path / "one.svg")
    assert f"Forecast of {name}" in ElementTree.parse(tmp_path / "one.svg").getroot().itertext()


def test_distinct_series_get_distinct_pages_on_any_file_system(warehouse, tmp_path):
    plain, long = ["M14", "C_", "köln"], "𠀀" * 70
    ids = [*plain, "C++", "C#", "Köln", "KÖLN", "ko\u0308ln", f"{long}a", f"{long}b", "../up"]
    with edited(warehouse, tmp_path / "copy") as connection:
        for table in "series", "observations", "forecasts":
            rows = f"select {table}.* replace (id as unique_id) from {table}, unnest(?) as ids(id)"
            connection.execute(f"insert into {table} {rows} where unique_id = ?", [ids, GAPPY])
    for name in ids:
        assert truecast("plot", name, "--warehouse", tmp_path / "copy").status == 0
    files = [file.name for file in (tmp_path / "copy" / "plots").iterdir()]
    assert len({unicodedata.normalize("NFD", name).casefold() for name in files}) == len(ids)
    assert {f"{name}.html" for name in plain} <= set(files)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("plot", "köln"), "The nearest ids are '</script>Köln/"),
        (("plot", GAPPY, "--out", "one.png"), "must end in one of .html, .htm, .svg"),
        (("report", "--out", "meters.csv"), "must end in one of .html"),
        (("report", "--out", f"{__file__}/page.html"), "cannot be written"),
    ],
)
def test_mistakes_get_a_plain_message(warehouse, words, message):
    outcome = truecast(*words, "--warehouse", warehouse)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize("asset", ["forecasts", "leaderboard", "reliability", "live_accuracy"])
def test_assets_carry_their_charts(warehouse, asset):
    with instance_of(warehouse) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey(asset))
    encoded = re.search(r"base64,(.*)\)", event.asset_materialization.metadata["chart"].value)[1]
    assert ElementTree.fromstring(base64.b64decode(encoded)).findall(".//{*}path")


def test_assets_carry_their_tables(warehouse):
    def table(asset):
        with instance_of(warehouse) as instance:
            event = instance.get_latest_materialization_event(dg.AssetKey(asset))
        return [record.data for record in event.asset_materialization.metadata["table"].records]

    best = query(warehouse, "from leaderboard where tier = 'all' and rank = 1").iloc[0]
    verdicts = query(warehouse, "from calibration where is_published").set_index("tier").verdict
    assert table("leaderboard")[0]["crps"] == round(best.crps, 3)
    assert {row["tier"]: row["verdict"] for row in table("reliability")} == verdicts.to_dict()
    assert table("exceptions")[0]["message"] == query(warehouse, "from exceptions").message[0]
