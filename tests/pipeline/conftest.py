import shutil

import pytest
from tests.pipeline.support import RESULTS, deliver, marts, run


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """A warehouse after its first delivery, in a folder whose name needs care everywhere."""
    folder = tmp_path_factory.mktemp("first") / "it's [a] {{ folder }}"
    folder.mkdir()
    outcome = run(deliver(folder / "sales.csv", 60), folder / "warehouse")
    assert outcome.status == 0, outcome.err
    return folder / "warehouse", outcome


@pytest.fixture
def warehouse(first_run, tmp_path):
    """A copy of it."""
    return shutil.copytree(first_run[0], tmp_path / "warehouse", symlinks=True)


@pytest.fixture
def second_file(tmp_path):
    return deliver(tmp_path / "sales.csv", 61)


@pytest.fixture(scope="session")
def clean_second_marts(first_run, tmp_path_factory):
    """What the second delivery gives when nothing goes wrong."""
    folder = tmp_path_factory.mktemp("second")
    shutil.copytree(first_run[0], folder / "warehouse", symlinks=True)
    assert run(deliver(folder / "sales.csv", 61), folder / "warehouse").status == 0
    return marts(folder / "warehouse")


@pytest.fixture(scope="session")
def clean_second_results(clean_second_marts):
    return {table: clean_second_marts[table] for table in RESULTS}
