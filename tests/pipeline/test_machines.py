"""Machines and folders that allow less than usual."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from joblib import cpu_count
from tests.pipeline.support import Child, run

from truecast.core.database import build_limits, queries_at_once


def test_a_folder_without_symlinks_is_refused_before_any_work(second_file, tmp_path, monkeypatch):
    def refuse(*_):  # as FAT does, which takes root to mount
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(Path, "symlink_to", refuse)
    outcome = run(second_file, tmp_path / "drive")
    assert (outcome.status, "needs symlinks" in outcome.err) == (2, True)
    assert not list((tmp_path / "drive").iterdir())


# Numba is told to look in the user's cache alone, as it does when the install is read-only.
@pytest.mark.parametrize("numba", [{}, {"NUMBA_CACHE_LOCATOR_CLASSES": "UserWideCacheLocator"}])
def test_with_nowhere_to_keep_compiled_code_one_line_says_so(numba, second_file, tmp_path):
    environment = (
        os.environ | numba | {"XDG_CACHE_HOME": str(second_file), "HOME": str(second_file)}
    )
    command = [Path(sys.executable).with_name("truecast"), "run", second_file]
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ended.returncode == 2
    assert ended.stderr.count("\n") == 1
    assert "Set XDG_CACHE_HOME" in ended.stderr


def limits_within(variables):
    os.environ.update(variables)
    return build_limits() | {"at_once": [queries_at_once(size) for size in (10**6, 10**10)]}


def test_duckdb_keeps_within_the_cores_and_memory_that_it_is_allowed():
    """joblib and DuckDB read these variables as they read a container's cgroup."""
    assert Child(limits_within, {"LOKY_MAX_CPU_COUNT": "1"}).result()["threads"] == 1
    assert Child(limits_within, {}).result()["at_once"] == [min(cpu_count(), 2), 1]
    small = Child(limits_within, {"SLURM_MEM_PER_NODE": "1000"}).result()
    assert (small["threads"], small["at_once"]) == (1, [1, 1])
    assert 300 < int(small["memory_limit"].removesuffix("MB")) < 500
