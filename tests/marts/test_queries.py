"""What the docs tell users to do with a warehouse."""

import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[2]
QUERIES = sorted((ROOT / "warehouse" / "queries").glob("*.sql"))
MANUAL = (ROOT / "docs" / "warehouse.md").read_text()


@pytest.mark.parametrize("query", QUERIES, ids=lambda path: path.stem)
def test_an_example_query_is_listed_and_has_an_answer(deliveries, query):
    assert query.name in (ROOT / "warehouse" / "README.md").read_text()
    assert not deliveries["after"].sql(query.read_text()).empty


def test_the_manual_lists_every_table(built):
    assert [name for name in built.sql("show tables").name if f"`{name}`" not in MANUAL] == []


def test_the_manuals_own_dbt_project_builds_on_top(built, tmp_path):
    (tmp_path / "warehouse").mkdir()
    (tmp_path / "warehouse" / "truecast.duckdb").symlink_to(built.database)
    project = tmp_path / "planning"
    (project / "models").mkdir(parents=True)
    for name, text in re.findall(r"```(?:yaml|sql)\n\S+ (\S+)\n(.*?)```", MANUAL, re.DOTALL):
        (project / name).write_text(text)

    subprocess.run([Path(sys.executable).with_name("dbt"), "build"], cwd=project, check=True)

    with duckdb.connect(project / "planning.duckdb") as own:
        [(total,)] = own.sql("select sum(expected) from expected_by_tier").fetchall()
    assert total == pytest.approx(built.results["forecasts"]["mean"].sum())
