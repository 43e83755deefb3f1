"""One model behind the flags, truecast.toml and the launchpad."""

import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import dagster as dg
import pytest
from tests.pipeline.support import run_config, truecast

from truecast.cli.flags import add_settings, settings_from
from truecast.core.settings import Settings, with_setting_names
from truecast.orchestration.definitions import definitions


def parse(*words):
    parser = ArgumentParser()
    add_settings(parser, Settings)
    return settings_from(parser.parse_args([str(word) for word in words]))


def test_lists_split_at_commas_except_column_names():
    settings = parse(
        *("f.csv", "--models", "ets, theta", "--tier-bounds", "12,24"),
        *("--id", "Region, code", "--id", "sku", "--model-options", '{"ets": {"a": 1}}'),
        *("--limits", "auto_ets=tier_1,auto_ces=5", "--limits", "auto_arima=9"),
    )
    assert settings.limits == {"auto_ets": "tier_1", "auto_ces": "5", "auto_arima": "9"}
    assert settings.models == ["ets", "theta"]
    assert settings.tier_bounds == [12, 24]
    assert settings.id == ["Region, code", "sku"]
    assert settings.model_options == {"ets": {"a": 1}}


def test_flags_override_the_config_file_whose_paths_are_its_own(tmp_path):
    config = tmp_path / "truecast.toml"
    config.write_text('file = "sales.csv"\nhorizon = 6\norigins = 2\nid = "sku"', "utf-8-sig")
    settings = parse("--config", config, "--horizon", "9")
    assert (settings.horizon, settings.origins, settings.id) == (9, 2, ["sku"])
    assert settings.file == str(tmp_path / "sales.csv")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "No file was given"),
        (["f.csv", "--horizon", "0"], "horizon cannot be '0'"),
        (["f.csv", "--horizon", "soon"], "horizon cannot be 'soon'"),
        (["f.csv", "--preset", "quick"], "'fast', 'balanced' or 'best'"),
        (["f.csv", "--overage-cost", "1"], "both overage_cost and underage_cost"),
        (["f.csv", "--colour"], "unrecognized arguments: --colour"),
        (["f.csv", "--config", "absent.toml"], "Cannot read the settings in absent.toml"),
        (["f.csv", "--config", "typo.toml"], "no setting horizen. Did you mean horizon?"),
        (["f.csv"], "f.csv"),
    ],
)
def test_what_must_change_is_one_line_and_status_2(words, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("typo.toml").write_text("horizen = 3")
    outcome = truecast("run", *words)
    assert outcome.status == 2
    assert complaint in outcome.err
    assert outcome.err.count("\n") == 1
    assert not Path("warehouse").exists()


def test_the_launchpad_takes_every_setting():
    job = definitions.resolve_job_def("forecast")
    dg.validate_run_config(job, run_config(Settings(file="f.csv").model_dump()))
    with pytest.raises(dg.DagsterInvalidConfigError):
        dg.validate_run_config(job, run_config({"preset": "quick"}))


def test_the_manual_lists_every_setting():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    assert set(re.findall(r"^\| `(\w+)`", page, re.MULTILINE)) == set(Settings.model_fields)


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, truecast.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dagster", "dbt", "great_expectations", "numba"} & set(loaded)


def test_the_ui_names_settings_where_the_command_names_flags():
    message = (
        "Add --horizon 9, say --absent zero or name it with --total-by. See --help for 'a--id'."
    )
    reworded = (
        "Add `horizon: 9`, say `absent: zero` or name it with `total_by`. See --help for 'a--id'."
    )
    assert with_setting_names(message) == reworded
