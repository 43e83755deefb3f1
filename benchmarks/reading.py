"""Time and peak memory of reading a clean long file, beside DuckDB loading it into a table.

python benchmarks/reading.py [--series 1000000] [--length 70] [--by-date]
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb

from truecast.core.settings import ReadSettings
from truecast.ingest import read

duckdb.execute("set enable_progress_bar = false")
ROWS = """
select
    'series_' || ({series}) as unique_id,
    (date '2018-01-01' + to_months(({month})::int))::date as ds,
    round(hash(i) % 1000000 / 100, 2) as y
from range({count}) as rows(i)
"""


def write(path: Path, series: int, length: int, by_date: bool) -> None:
    order = (f"i % {series}", f"i // {series}") if by_date else (f"i // {length}", f"i % {length}")
    rows = duckdb.sql(ROWS.format(series=order[0], month=order[1], count=series * length))
    (rows.write_csv if path.suffix == ".csv" else rows.write_parquet)(str(path))


def with_truecast(path: Path) -> int:
    return len(read(str(path), ReadSettings()).sound_panel().y.values)


def with_duckdb(path: Path) -> int:
    reader = duckdb.read_csv if path.suffix == ".csv" else duckdb.read_parquet
    reader(str(path)).create("loaded")
    return duckdb.table("loaded").shape[0]


def measure(reader: Callable[[Path], int], path: Path) -> str:
    began, cpu = time.perf_counter(), time.process_time()
    rows = reader(path)
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
    return f"{rows:,} rows in {seconds:5.1f} s, {cpu:5.1f} s of CPU, peak {peak:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=1_000_000)
    parser.add_argument("--length", type=int, default=70)
    parser.add_argument("--by-date", action="store_true", help="Order rows by date, not by series.")
    options = parser.parse_args()
    # A fresh process for each step, so that each peak is its own.
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        for path in (Path(folder, "long.parquet"), Path(folder, "long.csv")):
            pool.submit(write, path, options.series, options.length, options.by_date).result()
            for reader in (with_duckdb, with_truecast):
                result = pool.submit(measure, reader, path).result()
                print(
                    f"{path.suffix:9}{reader.__name__.removeprefix('with_'):9}{result}", flush=True
                )


if __name__ == "__main__":
    main()
