"""Users who have the warehouse open for writing, in our DuckDB and in an older one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from tests.pipeline.support import assert_same_results, query, results, run, statuses, truecast

from truecast.warehouse.folder import Warehouse

OLDER = "1.4.5"  # it keeps its write-ahead log beside the link, not beside the file
_SHELL = """
import duckdb, sys
with duckdb.connect(sys.argv[1]) as connection:
    for line in sys.stdin:
        print(connection.execute(line).fetchall(), flush=True)
"""


class Shell(subprocess.Popen):
    def ask(self, sql):
        print(sql, file=self.stdin, flush=True)
        return self.stdout.readline().strip()

    def crash(self):
        self.kill()  # leaves a write-ahead log behind
        self.wait()


@pytest.fixture(scope="module", params=[None, OLDER], ids=["ours", "older"])
def shell(request, tmp_path_factory):
    """Opens a database read-write in another program."""
    library = tmp_path_factory.mktemp("duckdb")
    if version := request.param:
        install = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet"]
        subprocess.run([*install, "--target", library, f"duckdb=={version}"], check=True)

    def open_shell(database):
        environment = os.environ | {"PYTHONPATH": str(library)}
        command = [sys.executable, "-c", _SHELL, database]
        opened = Shell(command, stdin=-1, stdout=-1, text=True, env=environment)
        assert (version or "") in opened.ask("select version()") != ""
        return opened

    return open_shell


@pytest.mark.parametrize(
    ("shell", "leave"), [(None, Shell.communicate), (OLDER, Shell.crash)], indirect=["shell"]
)
def test_a_user_neither_blocks_a_run_nor_loses_work(
    shell, leave, warehouse, second_file, clean_second_results
):
    link, held = warehouse / "truecast.duckdb", Warehouse(warehouse).published
    with shell(link) as user:
        user.ask("create table notes as select 'mine' as note")
        refused = truecast("sql", "select 1", "--warehouse", warehouse)
        assert (refused.status, "open for writing" in refused.err) == (2, True)
        assert run(second_file, warehouse).status == 0
        assert_same_results(results(warehouse), clean_second_results)
        assert user.ask("select count(*) from observations") == "[(720,)]"
        leave(user)

    with shell(link) as user:
        assert user.ask("select count(*) from observations") == "[(732,)]"
    assert f"still in {held.database}" in run(second_file, warehouse).out
    assert len(list(warehouse.glob("builds/*"))) == 2
    with shell(held.database) as user:
        assert user.ask("from notes") == "[('mine',)]"


def test_a_stopped_run_rebuilds_from_the_store_what_a_user_changed(shell, warehouse, tmp_path):
    link, held = warehouse / "truecast.duckdb", Warehouse(warehouse).published
    with shell(link) as user:
        user.ask("delete from forecasts")
        user.crash()
    assert run(tmp_path / "absent.csv", warehouse).status == 2
    assert statuses(warehouse) == ["succeeded", "stopped"]
    assert len(query(warehouse, "from forecasts")) == 12 * 3
    for database, rows in ((link, 12 * 3), (held.database, 0)):
        with shell(database) as user:
            assert user.ask("select count(*) from forecasts") == f"[({rows},)]"
