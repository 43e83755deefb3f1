"""How kernels are compiled and cached, and the process that compiles ahead of a first run."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from numba import njit

from truecast.core.kernels import difference

KERNELS = """
import numpy as np
from numba import njit
from truecast.core.kernels import kernel

@njit
def plain(n):
    return np.ones(n).sum()

@kernel
def inner(n):
    return np.full(n, 2.0).sum()

@kernel
def outer(n):
    return inner(n) + inner(1) + plain(n)
"""
FIRST_RUN = """
from truecast.runner.head_start import head_start
with head_start():
    print(flush=True)
    input()
"""


@pytest.fixture
def start(tmp_path):
    """Starts Python with an empty cache of its own, and `KERNELS` to import."""
    (tmp_path / "kernels.py").write_text(KERNELS)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def start(code):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True, **pipes
        )

    return start


def test_a_callee_is_compiled_once_and_python_can_still_call_it(start):
    code = "from kernels import *; print(outer(3), len(inner._twin.overloads), inner(3), plain(3))"
    assert start(code).communicate()[0].split() == ["11.0", "1", "6.0", "3.0"]


def test_of_two_processes_at_once_one_compiles_and_the_other_loads(start):
    code = "from kernels import *; print(inner(3), len(inner.stats.cache_hits))"
    both = [start(code) for _ in range(2)]
    assert sorted(each.communicate()[0] for each in both) == ["6.0 0\n", "6.0 1\n"]


def test_a_user_s_own_numba_function_can_call_a_kernel():
    assert njit(lambda y: difference(y, 1).sum())(np.arange(4.0)) == 3


@pytest.mark.skipif(os.process_cpu_count() == 1, reason="one core gets no second process")
@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_the_head_start_compiles_and_ends_with_its_run(ending, start, tmp_path):
    with start(FIRST_RUN) as run:
        run.stdout.readline()
        (helper,) = psutil.Process(run.pid).children()
        while not any(tmp_path.rglob("*.nbc")):
            assert helper.status() != psutil.STATUS_ZOMBIE
            time.sleep(0.1)
        if ending:
            run.send_signal(ending)
        run.communicate("\n")
    assert not psutil.wait_procs([helper], 30)[1]
    assert not any(tmp_path.rglob("*probability_up_to*.nbc"))  # so it did not just finish
