"""Databases that are files read as a file of the same rows does."""

import sys

import duckdb
import pytest
from tests.pipeline.support import truecast
from tests.stack.support import in_sqlite, keywords, values_of

from truecast.core.errors import InputError
from truecast.core.settings import Settings
from truecast.ingest.sources.remote import remote_at
from truecast.remote.databases import rows


@pytest.fixture
def folder(tmp_path):
    keywords().to_csv(tmp_path / "web.csv", index=False)
    in_sqlite(tmp_path / "web.db", volumes=keywords())
    with duckdb.connect(tmp_path / "web.duckdb") as connection:
        connection.from_df(keywords()).create("volumes")
    return tmp_path


@pytest.mark.parametrize(
    ("source", "query"),
    [
        ("sqlite:///{}/web.db", "select * from volumes where keyword like '%é%'; -- all"),
        ("sqlite:///{}/web.db?table=volumes", None),
        ("{}/web.db", "select * from volumes"),
        ("duckdb:///{}/web.duckdb?table=main.volumes", None),
        ("{}/web.duckdb", "select * replace (volume::decimal(18, 5) as volume) from volumes"),
    ],
)
def test_the_panel_is_that_of_the_file(source, query, folder, tmp_path):
    ids, starts, y, calendar = values_of(folder / "web.csv")
    assert values_of(source.format(folder), query=query) == (
        ids,
        starts,
        pytest.approx(y),
        calendar,
    )
    remote = remote_at(Settings.of({"file": source.format(folder)}).file, query)
    fetched = remote.fetch(tmp_path / "copy")
    assert (remote.version(fetched), fetched["count(*)"]) == (fetched, "720")


def test_a_column_may_change_its_type_far_down(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "_BATCH", 2)
    cells = "(1, null), (2, null), (3, 5), (4, 6), (5, 6.5), (6, 7), (7, 'n/a'), (8, 9)"
    in_sqlite(tmp_path / "a.db", f"create table t (day, y); insert into t values {cells}")
    _, _, y, _ = values_of(tmp_path / "a.db", query="select '2024-01-0' || day as ds, y from t")
    assert y == pytest.approx([5, 6, 6.5, 7, float("nan"), 9], nan_ok=True)


@pytest.mark.parametrize(
    ("source", "query", "complaint"),
    [
        ("{}/web.db", None, "Say what to read with --query"),
        ("{}/web.db", "select * from absent", "no such table: absent"),
        ("{}/web.db", "select * from volumes limit 0", "no rows of data in the query"),
        ("{}/web.db", "drop table volumes", "readonly"),
        ("{}/web.duckdb", "drop table volumes", "read-only"),
        ("sqlite:///{}/absent.db", "select 1", "There is no file at"),
        ("https://db.invalid/a.csv", "select 1", "is not a URL that truecast knows"),
        ("mssql+pymssql://db.invalid/a", "select 1", "pip install pymssql"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(source, query, complaint, folder):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(InputError, match=complaint):
        values_of(source.format(folder), query=query)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("scheme", "module", "extra"),
    [("postgresql", "adbc_driver_postgresql", "postgres"), ("mysql", "pymysql", "mysql")],
)
def test_a_missing_driver_gives_its_install_command(scheme, module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "truecast.remote.databases.postgres", raising=False)
    outcome = truecast("inspect", f"{scheme}://db.invalid/a?table=t")
    assert (outcome.status, f'pip install ".[{extra}]"' in outcome.err) == (2, True)


@pytest.mark.parametrize("names", [("1", "2"), ("2015", "2019"), ("20150101", "20190101")])
def test_files_may_be_named_by_numbers(names, folder):
    (parts := folder / "parts").mkdir()
    for name, (_, part) in zip(names, keywords().groupby(keywords().month >= "2019"), strict=True):
        part.to_csv(parts / f"{name}.csv", index=False)
    assert values_of(parts) == values_of(folder / "web.csv")


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Chicago", "Australia/Sydney"])
def test_local_midnights_in_utc_are_their_local_dates(zone, folder):
    stored = keywords().assign(
        month=lambda rows: rows.month.dt.tz_localize(zone).dt.tz_convert("UTC")
    )
    stored.to_parquet(folder / "utc.parquet", index=False)
    assert values_of(folder / "utc.parquet") == values_of(folder / "web.csv")
