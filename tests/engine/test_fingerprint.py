"""What is kept is used again only if nothing that shaped it has changed."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from pydantic import create_model

from truecast import ingest
from truecast.core.settings import Settings
from truecast.engine.fingerprint import fingerprint

SETTINGS = Settings(file="sales.csv", horizon=3)


@pytest.fixture(scope="module")
def panel():
    frame = pd.DataFrame({"ds": pd.date_range("2020", periods=30, freq="MS"), "y": range(30)})
    return ingest.read_frame(frame, SETTINGS).panel


def keys(panel, settings):
    """Of the whole run, and of a backtest."""
    return fingerprint(panel, settings), fingerprint(panel, settings, int(panel.ends[0]) - 3)


@pytest.mark.parametrize(
    ("change", "differs"),
    [
        ({"preset": "fast"}, [True, True]),
        ({"date_order": "dmy"}, [True, False]),  # it also reads the file to compare against
        ({"origins": 2}, [True, False]),
        ({"warehouse": "elsewhere"}, [False, False]),
    ],
)
def test_a_setting_changes_the_keys_of_what_it_shapes(panel, change, differs):
    pairs = zip(keys(panel, SETTINGS), keys(panel, SETTINGS.model_copy(update=change)), strict=True)
    assert [old != new for old, new in pairs] == differs


def test_a_new_setting_counts_without_being_listed(panel):
    later = create_model("Later", __base__=Settings, smoothing=(int, 0))
    one, other = (keys(panel, later(file="sales.csv", smoothing=value)) for value in (1, 2))
    assert not set(one) & set(other)


def test_the_runs_that_intervals_adapt_to_count(panel):
    assert fingerprint(panel, SETTINGS, live=["a"]) != fingerprint(panel, SETTINGS, live=["a", "b"])


def test_the_version_of_any_library_counts(tmp_path):
    def code_with(library):
        (tmp_path / library / f"{library}.dist-info").mkdir(parents=True, exist_ok=True)
        script = "from truecast.engine.fingerprint import _code; print(_code())"
        environment = os.environ | {"PYTHONPATH": str(tmp_path / library)}
        return subprocess.check_output([sys.executable, "-c", script], env=environment)

    assert code_with("scipy-1.0") == code_with("scipy-1.0") != code_with("scipy-2.0")
