"""`truecast run` from file to published marts, beside AutoETS making the same four fits.

python benchmarks/scale.py [--series 100000] [--shape monthly|daily|hourly] [--next-period]
"""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
from support import SHAPES, TRUECAST, auto_ets, cores, timed, write_panel

# Each sampled series' history at each cutoff, with its gaps filled for the peer.
HISTORIES = """
with sampled as (select unique_id from series order by hash(unique_id) limit $count),
cutoffs as (select unique_id, cutoff from origins union select unique_id, last_ds from series)
select list(y_used order by ds)
from sampled join cutoffs using (unique_id) join observations using (unique_id)
where ds <= cutoff group by unique_id, cutoff
"""
LOOKUPS = {
    "one series' forecast": "from forecasts where unique_id = 'series_0000333'",
    "its backtests": "from backtests where unique_id = 'series_0000333'",
    "the leaderboard": "from leaderboard",
}
PEER_POINTS = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=100_000)
    parser.add_argument("--shape", choices=SHAPES, default="monthly")
    parser.add_argument("--next-period", action="store_true", help="Then rerun one period on.")
    options = parser.parse_args()
    shape = SHAPES[options.shape]

    with tempfile.TemporaryDirectory() as folder:
        file, warehouse = Path(folder, "panel.parquet"), Path(folder, "warehouse")
        command = [TRUECAST, "run", file, "--origins", 3, "--warehouse", warehouse]
        write_panel(file, options.series, shape)
        seconds, memory = timed(*command)
        database = warehouse / "truecast.duckdb"
        size = database.stat().st_size / 1e9
        print(f"\ntruecast: {seconds:.0f} s, peak {memory:.2f} GB, published {size:.2f} GB")

        with duckdb.connect(database, read_only=True) as connection:
            for name, query in LOOKUPS.items():
                began = time.perf_counter()
                connection.sql(query).fetchall()
                print(f"{name}: {1000 * (time.perf_counter() - began):.0f} ms")
            count = max(2 * PEER_POINTS // sum(shape.lengths), 1)
            rows = connection.execute(HISTORIES, {"count": count}).fetchall()
        _, cpu = auto_ets([np.array(y) for (y,) in rows], round(shape.cycles[0]), 12)
        peer = cpu * options.series / count / cores()
        print(
            f"AutoETS on {cores()} cores: {peer:,.0f} s, from {count} series: {peer / seconds:.0f}x"
        )

        if options.next_period:
            write_panel(file, options.series, shape, later=1)
            again, _ = timed(*command)
            print(f"\none period later: {again:.0f} s, {seconds / again:.2f}x as fast as the first")


if __name__ == "__main__":
    main()
