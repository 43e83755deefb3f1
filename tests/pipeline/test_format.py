"""Warehouses of every format version. Run this module to store one of the current version."""

import shutil
import tempfile
import zipfile
from pathlib import Path

import duckdb
import pytest
from tests.pipeline.support import deliver, query, run, statuses, truecast

from truecast.warehouse.record import FORMAT_VERSION

STORED = Path(__file__).with_name("warehouses")
# All that a later run reads. The rest is made again.
LASTING = ("format_version", "record/*/*.parquet", "store/*/panel.arrow")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_warehouse_of_each_version_carries_on(version, second_file, tmp_path):
    warehouse = tmp_path / "warehouse"
    shutil.unpack_archive(STORED / f"{version}.zip", warehouse)
    assert run(second_file, warehouse).status == 0
    assert statuses(warehouse) == ["succeeded", "succeeded"]
    (live,) = query(warehouse, "from live_accuracy where tier = 'all'").itertuples()
    assert live.scored == 12
    assert live.promised_mase > 0
    assert query(warehouse, "from quality_checks where passed and message like 'Not run%'").empty


def test_a_build_of_the_first_release_still_gets_its_report(warehouse, tmp_path):
    with duckdb.connect(warehouse / "truecast.duckdb") as connection:
        connection.execute("alter table leaderboard drop column fallback_share")
        for table in ("orders", "service_levels", "level_leaderboard", "reconciliations"):
            connection.execute(f"drop table {table}")
        for column in ("totals.period", "totals.so_far", "total_reliability.period"):
            connection.execute("alter table {} drop column {}".format(*column.split(".")))
    assert truecast("report", "--warehouse", warehouse, "--out", tmp_path / "r.html").status == 0
    assert "seasonal_naive" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("command", [["run", "sales.csv"], ["sql", "from runs"]])
def test_a_newer_version_is_refused(command, warehouse):
    (warehouse / "format_version").write_text(str(FORMAT_VERSION + 1))
    outcome = truecast(*command, "--warehouse", warehouse)
    assert outcome.status == 2
    assert f"format version {FORMAT_VERSION + 1}" in outcome.err
    assert "Upgrade truecast" in outcome.err


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "warehouse")
        assert run(deliver(Path(folder, "sales.csv"), 60), root).status == 0
        with zipfile.ZipFile(
            STORED / f"{FORMAT_VERSION}.zip", "w", zipfile.ZIP_DEFLATED
        ) as archive:
            for path in (path for pattern in LASTING for path in root.glob(pattern)):
                archive.write(path, path.relative_to(root))
