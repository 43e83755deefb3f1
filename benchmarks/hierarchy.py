"""What reconciling adds to a run: the same panel without groups, and then with them.

python benchmarks/hierarchy.py [--series 100000] [--groups 5000]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import duckdb
from support import SHAPES, TRUECAST, timed, write_panel

MOST_ADDED, MOST_GB = 0.3, 4
REGIONS = 50  # which cross the categories


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=100_000)
    parser.add_argument("--groups", type=int, default=5000)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        plain, file = Path(folder, "plain.parquet"), Path(folder, "panel.parquet")
        write_panel(plain, options.series, SHAPES["monthly"])
        duckdb.read_parquet(str(plain)).project(
            f"*, 'c' || hash(unique_id) % {options.groups - REGIONS - 1} as category, "
            f"'r' || hash(unique_id, 1) % {REGIONS} as region"
        ).write_parquet(str(file))
        run = TRUECAST, "run", file, "--origins", 3, "--warehouse"
        alone, _ = timed(*run, Path(folder, "alone"))
        seconds, memory = timed(*run, Path(folder, "grouped"), "--total-by", "category,region,all")
    added = seconds / alone - 1
    print(f"\nwithout groups: {alone:.0f} s. With: {seconds:.0f} s, {added:+.0%}, {memory:.2f} GB")
    return int(added > MOST_ADDED or memory > MOST_GB)


if __name__ == "__main__":
    sys.exit(main())
