"""What the benchmarks share: made-up panels, a timed `truecast`, a score and the peer."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from statsforecast.models import AutoETS

TRUECAST = Path(sys.executable).with_name("truecast")
POINTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Shape:
    freq: str
    cycles: tuple[float, ...]
    lengths: tuple[int, int]


SHAPES = {
    "monthly": Shape("MS", (12,), (6, 96)),
    "daily": Shape("D", (7, 365.25), (1826, 1826)),
    "hourly": Shape("h", (24, 168), (26_298, 26_298)),
}


def write_panel(path: Path, series: int, shape: Shape, later: int = 0) -> None:
    """Trends, seasons and noise of all sizes, with 2% gaps and a tenth of the series sparse.

    `later=1` gives the same panel one period on.
    """
    schema = pa.schema({"unique_id": pa.string(), "ds": pa.timestamp("us"), "y": pa.float64()})
    with pq.ParquetWriter(path, schema) as writer:
        for columns in _chunks(series, shape, later):
            writer.write_table(pa.table(columns, schema))


def _chunks(series: int, shape: Shape, later: int) -> Iterator[list]:
    random, width = np.random.default_rng(0), shape.lengths[1] + 1
    dates, t = pd.date_range(end="2025-04-01", periods=width, freq=shape.freq), np.arange(width)
    for first in range(0, series, POINTS_AT_ONCE // width):
        count = min(POINTS_AT_ONCE // width, series - first)
        draws = random.random((6, count, 1))
        steps = random.normal(draws[0] - 0.45, 3 * draws[1], (count, width))
        logs = 4 + 6 * draws[2] + steps.cumsum(axis=1) / width
        for cycle in shape.cycles:
            logs += 0.5 * draws[3] ** 2 * np.sin(2 * np.pi * (t / cycle + draws[4]))
        y = np.exp(random.normal(logs, 0.02 + 0.25 * draws[5] ** 2)).round(1)
        y[9::10] = random.poisson(y[9::10] / y[9::10].mean(axis=1, keepdims=True) * draws[1, 9::10])
        starts = width - 1 - random.integers(shape.lengths[0], shape.lengths[1] + 1, (count, 1))
        is_kept = (random.random(y.shape) > 0.02) | (t == starts) | (t >= width - 2)
        rows, places = np.nonzero(is_kept & (t >= starts) & (t < width - 1 + later))
        ids = pa.array([f"series_{first + row:07}" for row in range(count)])
        yield [ids.take(rows), dates.values[places], y[rows, places]]


def timed(*command: object, beside: Sequence[psutil.Process] = ()) -> tuple[float, float]:
    """Seconds on the clock, and the most GB that its processes and those beside it held."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([str(word) for word in command])
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True), *beside]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, str(command))
    return time.perf_counter() - began, peak / 1e9


def auto_ets(histories: list[np.ndarray], season: int, horizon: int) -> tuple[list, float]:
    """statsforecast's forecasts, None where it refuses, and its CPU seconds on one core."""
    forecasts, began = [], time.process_time()
    for y in histories:
        try:
            with warnings.catch_warnings(action="ignore"):
                forecasts.append(AutoETS(season).forecast(y.astype(float), horizon, level=[80]))
        except Exception:
            forecasts.append(None)
    return forecasts, time.process_time() - began


def crps(errors: np.ndarray) -> np.ndarray:
    """From the actual less each decile, along the last axis."""
    levels = np.arange(1, 10) / 10
    return 2 * np.maximum(levels * errors, (levels - 1) * errors).mean(axis=-1)


def cores() -> int:
    return os.cpu_count() or 1
