"""A run on one short series, beside its floor: importing the stack, plus a bare `dbt build`.

python benchmarks/one_series.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import TRUECAST, Shape, write_panel

REPEATS = 3
STACK = "dagster, dagster_dbt, duckdb, great_expectations, mapie, numba, pandas, statsforecast"
BARE_PROJECT = {
    "dbt_project.yml": "{name: bare, profile: bare, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "bare: {target: local, outputs: {local: {type: duckdb, path: bare.duckdb}}}",
    "models/one.sql": "select 1 as one",
}


def warm_seconds(folder: str, *words: object) -> float:
    """The median of a few runs after the first. `{run}` in a word is the number of the run."""
    times = []
    for run in range(REPEATS + 1):
        command, began = [str(word).format(run=run) for word in words], time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in BARE_PROJECT.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        write_panel(Path(folder, "one.parquet"), 1, Shape("MS", (12,), (60, 60)))
        imports = warm_seconds(folder, sys.executable, "-c", f"import {STACK}")
        dbt = warm_seconds(folder, TRUECAST.with_name("dbt"), "build")
        print(f"floor: {imports:.1f} s of imports + {dbt:.1f} s of dbt")
        for preset in ("fast", "balanced"):
            flags = ["--preset", preset, "--warehouse", preset + "{run}"]
            seconds = warm_seconds(folder, TRUECAST, "run", "one.parquet", *flags)
            print(f"{preset}: {seconds:.1f} s, {seconds / (imports + dbt):.2f}x the floor")


if __name__ == "__main__":
    main()
