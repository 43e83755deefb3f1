"""truecast's definitions inside a team's own, and several data sets in one UI."""

import runpy
from pathlib import Path

import dagster as dg
import pytest
from tests.pipeline.support import deliver, instance_of, query, run, statuses, tourism
from tests.stack.support import in_sqlite, keywords

import truecast
from truecast.orchestration import home
from truecast.warehouse.folder import Warehouse

EXAMPLE = Path(__file__).parents[2] / "examples" / "dagster_project" / "definitions.py"
FAST = {"preset": "fast", "horizon": 3, "origins": 2}
URL = "postgresql://app:s3cret@db.invalid/web"


class Theirs(dg.InMemoryIOManager):
    def handle_output(self, context, value):
        assert context.asset_key.path in (["exports"], ["summary"])
        super().handle_output(context, value)


def test_two_data_sets_run_between_a_teams_own_assets(tmp_path):
    @dg.asset
    def exports():
        deliver(tmp_path / "sales.csv", 60, tourism(3))
        in_sqlite(tmp_path / "web.db", volumes=keywords())

    @dg.asset(deps=[["web", "sinks"]])
    def summary():
        return len(in_sqlite(tmp_path / "web.db", "select * from forecasts"))

    def build(name, **settings):
        folder = tmp_path / name
        return truecast.orchestration.build_definitions(
            name, warehouse=folder, deps=[exports], **FAST, **settings
        )

    sales = build("sales", file=tmp_path / "sales.csv", schedule="0 6 * * 1")
    web = build(
        "web", file=tmp_path / "web.db", query="select * from volumes", sink=tmp_path / "web.db"
    )
    own = dg.Definitions(
        [exports, summary],
        jobs=[dg.define_asset_job("everything")],
        resources={"io_manager": Theirs(), "run": object()},
        executor=dg.multiprocess_executor,
    )
    merged = dg.Definitions.merge(own, sales, web)
    dg.Definitions.validate_loadable(merged)

    done = merged.resolve_job_def("everything").execute_in_process()
    assert done.output_for_node("summary") == 36
    assert {key.asset_key.path[0] for key in done.get_asset_check_evaluations()} == {"sales", "web"}
    assert len(query(tmp_path / "sales", "from forecasts")) == 9

    request = merged.resolve_schedule_def("sales_on_schedule")()
    assert merged.resolve_job_def("sales_forecast").execute_in_process(request.run_config).success
    assert (statuses(tmp_path / "sales"), statuses(tmp_path / "web")) == (
        ["succeeded"] * 2,
        ["succeeded"],
    )


def test_the_example_loads_and_shows_no_password(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", URL)
    found = runpy.run_path(str(EXAMPLE)).values()
    (definitions,) = (x for x in found if isinstance(x, dg.Definitions))  # or Dagster refuses it
    dg.Definitions.validate_loadable(definitions)
    shown = repr(definitions.resolve_job_def("keywords_forecast").get_job_snapshot())
    assert ("app@db.invalid" in shown, "s3cret" in shown) == (True, False)
    assert not list(tmp_path.iterdir())


def test_a_password_in_the_launchpad_is_refused_before_it_is_stored(tmp_path, monkeypatch):
    definitions = truecast.orchestration.build_definitions("a", file="f.csv", warehouse=tmp_path)
    config = {"resources": {"a_run": {"config": {"sink": [URL]}}}}
    with dg.instance_for_test() as instance:
        with pytest.raises(dg.DagsterError) as refusal:
            definitions.resolve_job_def("a_forecast").execute_in_process(config, instance)
        assert not instance.get_runs()
    assert "leave the password out" in str(refusal.value)
    monkeypatch.setenv("SINK", URL)
    config["resources"]["a_run"]["config"]["sink"] = [{"env": "SINK"}]
    assert dg.validate_run_config(definitions.resolve_job_def("a_forecast"), config)


def test_runs_keep_their_history_with_the_ui_that_served_them_last(tmp_path):
    folders = [tmp_path / name / "warehouse" for name in ("Café sales", "2024")]
    assert list(home.seat([*map(Warehouse, folders)])) == ["Cafe_sales", "data_2024"]
    assert run(deliver(tmp_path / "sales.csv", 60, tourism(3)), folders[1]).status == 0
    with instance_of(folders[0]) as instance:
        assert [each.job_name for each in instance.get_runs()] == ["data_2024_forecast"]
        assert instance.get_latest_materialization_event(dg.AssetKey(["data_2024", "leaderboard"]))
    home.seat([Warehouse(folders[1])])
    with instance_of(folders[1]) as instance:
        assert not instance.get_runs()
