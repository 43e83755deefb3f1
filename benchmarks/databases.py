"""Reading a PostgreSQL table into a panel, beside the driver's own fetch of its rows.

python benchmarks/databases.py postgresql://USER@127.0.0.1/SCRATCH [--rows 10000000]

It makes a table of its own there, and drops it. It exits 1 if the ratio misses its target.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from adbc_driver_postgresql import dbapi

from truecast.core.settings import ReadSettings
from truecast.ingest import read

TARGET, ROUNDS = 1.5, 5
ROWS = """
    select 'keyword ' || n / 100 as keyword,
        (date '2015-01-01' + n % 100 * interval '1 month')::date as month,
        round(random() * 10000)::{kind} as volume
    from generate_series(0, {rows} - 1) as n
"""


def with_driver(url: str, query: str) -> int:
    with dbapi.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute(query)
        return len(cursor.fetch_arrow_table())


def with_truecast(url: str, query: str) -> int:
    return len(read(url, ReadSettings(query=query)).sound_panel().y.values)


def seconds(reader: Callable[[str, str], int], url: str, query: str, rows: int) -> float:
    reader(url, f"{query} limit 1000")  # so that no import is timed
    began = time.perf_counter()
    assert reader(url, query) == rows
    return time.perf_counter() - began


def ratio(url: str, query: str, rows: int) -> float:
    """Each in a fresh process, as a run is, so that neither reuses memory."""
    readers = with_driver, with_truecast
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        rounds = [
            [pool.submit(seconds, reader, url, query, rows).result() for reader in readers]
            for _ in range(ROUNDS)
        ]
    driver, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"the driver {driver:.2f} s, truecast {ours:.2f} s: {ours / driver:.2f}x", flush=True)
    return ours / driver


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--rows", type=int, default=10_000_000)
    options, table, ratios = parser.parse_args(), f"benchmark_{uuid.uuid4().hex}", []
    with dbapi.connect(options.url, autocommit=True) as connection, connection.cursor() as cursor:
        for kind in ("integer", "float8", "numeric"):
            cursor.execute(f"create table {table} as {ROWS.format(kind=kind, rows=options.rows)}")
            try:
                cursor.execute(f"vacuum analyze {table}")
                print(f"{options.rows:,} rows of {kind}: ", end="")
                ratios.append(ratio(options.url, f"select * from {table}", options.rows))
            finally:
                cursor.execute(f"drop table {table}")
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
