"""`truecast.run`, and the manual's page on Python."""

import os
import re
from html import unescape
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from tests.pipeline.support import assert_same_results, instance_of, query, results, tourism

import truecast

FAST = {"preset": "fast", "horizon": 3, "origins": 3}
FIRST = tourism()[tourism().ds < "2020"]


CHECKS = """
is_planned = (forecasts.unique_id == "tea") & (forecasts.step <= 7)
assert abs(discounted.q50[is_planned].min() / (400 / 1.5**2) - 1) < 0.1
assert updated.ds.min() > forecasts.ds.min()
assert 0.7 < coverage < 0.9
published = results.sql("from forecasts order by unique_id, ds")
pd.testing.assert_frame_equal(published, forecasts)
stored = results.sql("from backtests where model = 'ensemble' order by unique_id, cutoff, ds")
pd.testing.assert_frame_equal(stored, model.cross_validate())
"""


@pytest.mark.slow
def test_the_manuals_code_runs_in_a_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    code = [*re.findall(r"```python\n(.*?)```", page, re.DOTALL), CHECKS]
    notebook = new_notebook(cells=[*map(new_code_cell, code)])
    NotebookClient(notebook, timeout=600).execute()

    outputs = [output for cell in notebook.cells for output in cell.outputs]
    shown = [set(output.get("data", output)) - {"text/plain"} for output in outputs]
    assert shown == [{"image/svg+xml"}, {"text/html"}], outputs


def test_a_frame_gives_what_its_file_does(first_run, tmp_path):
    warehouse, before = tmp_path / "new", dict(os.environ)
    done = truecast.run(pl.from_pandas(FIRST), warehouse=warehouse, **FAST)

    assert os.environ.get("DAGSTER_HOME") == before.get("DAGSTER_HOME")
    assert_same_results(results(warehouse), results(first_run[0]))
    assert set(done.tables) == set(query(warehouse, "show tables").name)
    assert len(done.leaderboard) == len(done["leaderboard"]) > 0
    assert done.sql("select keys from series where unique_id = ?", "M1")["keys"][0] == {
        "unique_id": "M1"
    }
    assert "<h1>" in unescape(
        re.fullmatch(r'<iframe .*? srcdoc="([^"]*)".*', done._repr_html_(), re.S)[1]
    )
    assert "Backtest from" in done.plot("M1").svg
    with pytest.raises(truecast.InputError, match="read-only"):
        done.sql("drop table forecasts")
    with instance_of(warehouse) as instance:
        assert instance.get_run_by_id(done.run_id).is_success


def test_results_outlive_a_stopped_run_and_say_when_they_are_replaced(warehouse, second_file):
    first = truecast.run(FIRST, warehouse=warehouse, **FAST)
    with pytest.raises(truecast.InputError, match="several values for one period"):
        truecast.run(pd.concat([FIRST, FIRST[:1].assign(y=1)]), warehouse=warehouse, **FAST)
    assert len(first.forecasts) == 12 * 3

    with pytest.warns(UserWarning, match="The data is stale"):
        truecast.run(second_file, warehouse=warehouse, max_age_days=1, **FAST)
    with pytest.raises(truecast.InputError, match="A later run has replaced"):
        first.sql("from forecasts")
    assert not list((warehouse / "inputs").iterdir())
