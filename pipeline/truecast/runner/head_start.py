"""On a first run, a second process compiles kernels while this one loads Dagster and dbt."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread

import numpy as np
import pandas as pd
from numba.core.compiler_lock import global_compiler_lock

from truecast.core.compiler import Kernel
from truecast.core.distribution import probability_up_to


@contextmanager
def head_start() -> Iterator[None]:
    """The run compiles for itself whatever that process has not, so it may fail unseen."""
    last = probability_up_to  # of the kernels that a forecast compiles
    if not isinstance(last, Kernel) or last.is_cached or os.process_cpu_count() == 1:
        yield
        return
    command = [sys.executable, "-P", "-m", __name__]
    with Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True):
        yield


def _forecast_something() -> None:
    """It has no gaps or zeros: a run that needs their kernels compiles those meanwhile."""
    from truecast.engine.forecaster import Forecaster

    dates = pd.DataFrame({"ds": pd.date_range("2020-01-01", periods=60, freq="MS")})
    frame = pd.DataFrame({"unique_id": range(12)}).merge(dates, "cross")
    frame["y"] = np.random.default_rng(0).uniform(200, 300, len(frame))
    Forecaster(3).fit(frame).predict()


def _end_with_run() -> None:
    os.read(0, 1)  # the pipe closes however the run ends
    with global_compiler_lock:  # never halfway through saving a kernel
        os._exit(0)


if __name__ == "__main__":
    Thread(target=_end_with_run, daemon=True).start()
    _forecast_something()
