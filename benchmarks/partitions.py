"""A partitioned panel on a Dask cluster on this machine: its memory, and the work left outside it.

python benchmarks/partitions.py [--series 5000000] [--files 200] [--beside-one-file] [--folder DIR]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
import numpy as np
import psutil
from distributed import Client
from support import SHAPES, TRUECAST, timed, write_panel

MOST_GB, MOST_OUTSIDE, MOST_APART = 6, 0.1, 1e-9
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
WORKER = "--nthreads", 1, "--no-nanny", "--memory-limit", 0
OF_THE_RUN = {"runs", "quality_checks", "alerts"}  # with its id and its times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=5_000_000)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--beside-one-file", action="store_true", help="Compare every table.")
    parser.add_argument("--folder", help="Where to work. A million series take 12 GB.")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        folder = Path(name)
        write_panel(file := folder / "panel.parquet", options.series, SHAPES["monthly"])
        with duckdb.connect() as connection:
            rows = connection.read_parquet(str(file))
            rows = rows.project(f"*, hash(unique_id) % {options.files} as bucket")
            rows.write_parquet(str(folder / "panel"), partition_by=["bucket"])
        if not options.beside_one_file:
            file.unlink()
        run = TRUECAST, "run", "--origins", 3, "--warehouse"
        with cluster(folder) as (address, (scheduler, worker)):
            words = *run, folder / "apart", folder / "panel", "--scheduler", address
            before = cpu_of_ended_children()
            seconds, memory = timed(*words, beside=[scheduler, worker])
            outside = cpu_of_ended_children() - before + sum(scheduler.cpu_times())
            inside = sum(worker.cpu_times())
        share, apart = outside / (outside + inside), 0.0
        print(f"\n{seconds:.0f} s, peak {memory:.2f} GB in all three processes")
        print(f"CPU: {inside:.0f} s in the worker, and {outside:.0f} s outside it: {share:.1%}")
        if options.beside_one_file:
            timed(*run, folder / "whole", file)
            apart = largest_difference(folder / "apart", folder / "whole")
            print(f"\nThe largest relative difference in any table: {apart:.1e}")
    return int(memory > MOST_GB or share > MOST_OUTSIDE or apart > MOST_APART)


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, list[psutil.Process]]]:
    contact = "--scheduler-file", folder / "scheduler.json"
    with ExitStack() as stack:
        processes = []
        for words in (("scheduler", "--port", 0), ("worker", *WORKER)):
            command = map(str, [sys.executable, "-m", "dask", *words, *contact, *LOOPBACK])
            processes.append(psutil.Popen(list(command), stderr=subprocess.DEVNULL))
            stack.callback(processes[-1].kill)
        with Client(scheduler_file=contact[1], timeout=60) as client:
            address = client.scheduler.address
        yield address, processes


def cpu_of_ended_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def largest_difference(*warehouses: Path) -> float:
    """Between numbers, row for row. All else must be equal."""
    connections = [duckdb.connect(x / "truecast.duckdb", read_only=True) for x in warehouses]
    largest = 0.0
    for table in {name for (name,) in connections[1].sql("show tables").fetchall()} - OF_THE_RUN:
        one, other = (x.sql(f"from {table}") for x in connections)
        numbers = [
            name for name, kind in zip(one.columns, one.types, strict=True) if kind == "double"
        ]
        order = ", ".join(f'"{name}"' for name in sorted(one.columns, key=numbers.__contains__))
        one, other = (x.order(order).to_arrow_table() for x in (one, other))
        assert one.drop_columns(numbers) == other.drop_columns(numbers), table
        for name in numbers:
            a, b = one[name].to_numpy(), other[name].to_numpy()
            assert (np.isnan(a) == np.isnan(b)).all(), table
            largest = np.nanmax(abs(a - b) / np.maximum(abs(b), 1), initial=largest)
    return float(largest)


if __name__ == "__main__":
    sys.exit(main())
