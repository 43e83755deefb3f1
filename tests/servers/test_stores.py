"""An S3-compatible store, and MariaDB for MySQL's protocol."""

import io
import os

import dagster as dg
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import sqlalchemy as sa
from tests.pipeline.support import query, run, sensor_of, statuses, truecast
from tests.servers.support import PASSWORD, SECRET, through
from tests.stack.support import files_with, keywords, values_of

from truecast.core.errors import InputError
from truecast.orchestration import automation


def put(store, key, rows):
    (rows.to_excel if key.endswith("xlsx") else rows.to_csv)(file := io.BytesIO(), index=False)
    with store.open_output_stream(f"data/{key}") as stream:  # compressed as its name says
        stream.write(file.getvalue())


def test_objects_folders_and_globs_read_as_local_ones(s3, tmp_path, monkeypatch):
    keywords().to_csv(tmp_path / "web.csv", index=False)
    wanted = values_of(tmp_path / "web.csv", id=["Market", "keyword"])
    put(s3, "my [web].csv.gz", keywords())
    for market, rows in keywords().groupby("Market"):
        put(s3, f"parts/Market={market}/part {market}.csv", rows.drop(columns="Market"))
    put(s3, "parts/_logs/run.csv", pd.DataFrame({"a": [1]}))
    for source in ("my [web].csv.gz", "parts", "parts/", "parts/*/part ?.csv", "**/part*.csv"):
        assert values_of(f"s3://data/{source}", id=["Market", "keyword"]) == wanted
    for source in ("absent.csv", "parts/*.csv"):
        with pytest.raises(InputError, match="There is no file at s3://data/"):
            values_of(f"s3://data/{source}")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with pytest.raises(InputError, match="ACCESS_DENIED"):
        values_of("s3://data/parts")
    assert values_of(f"s3://app:{PASSWORD}@data/parts", id=["Market", "keyword"]) == wanted


def test_a_dropped_download_is_no_shorter_file(s3, relay, monkeypatch):
    days = pd.date_range("1900", periods=100_000)
    put(s3, "long.csv", pd.DataFrame({"ds": days, "y": np.arange(len(days))}))
    monkeypatch.setenv("AWS_ENDPOINT_URL", through(relay, os.environ["AWS_ENDPOINT_URL"], 200_000))
    with pytest.raises(InputError, match="NETWORK_CONNECTION"):
        values_of("s3://data/long.csv")


def test_every_input_and_the_sink_may_be_remote(s3, relay, tmp_path, monkeypatch):
    rows = keywords(64).assign(promo=lambda rows: rows.month.dt.month % 5 == 0)
    is_past, keys = rows.month < "2020", ["Market", "keyword"]
    put(s3, "in/sales/1.csv", rows[is_past])
    put(s3, "in/future.csv", rows[~is_past].drop(columns="volume"))
    put(s3, "in/stock.csv", rows[keys].drop_duplicates().assign(on_hand=1))
    put(s3, "in/overrides.xlsx", rows[rows.month == "2020-02"][[*keys, "month"]].assign(value=7))
    theirs = rows[rows.month == "2019-12"].drop(columns="promo").assign(cutoff="2019-11-01")
    put(s3, "in/against.csv", theirs.rename(columns={"volume": "forecast"}))
    flags = [f"--{name}=s3://data/in/{name}.csv" for name in ("future", "stock", "against")]
    flags += ["--overrides=s3://data/in/overrides.xlsx", "--known=promo", "--lead-time=1"]
    outcome = run("s3://data/in/sales", tmp_path, *flags, "--sink", "s3://data/out")
    assert outcome.status == 0, outcome.err
    plan, orders = (
        pq.read_table(f"data/out/{n}.parquet", filesystem=s3) for n in ("plan", "orders")
    )
    assert (plan["final"].to_pylist().count(7), orders["quantity"].null_count) == (12, 0)
    assert query(tmp_path, "from leaderboard where model = 'yours'").mase.max() == 0
    put(
        s3, "in/whatif.csv", rows[rows.month == "2020-01"].drop(columns="volume").assign(promo=True)
    )
    assert (
        "differs for 12"
        in truecast("whatif", "s3://data/in/whatif.csv", "--warehouse", tmp_path).out
    )

    tick = sensor_of(tmp_path)
    assert "has not changed" in tick().skip_message
    put(s3, "in/sales/2.csv", rows[rows.month == "2020-01"])
    assert "still be arriving" in tick().skip_message
    monkeypatch.setattr(automation, "QUIET_SECONDS", 0)
    assert isinstance(tick(), dg.RunRequest)

    assert (
        truecast("sink", "s3://data/out", "--tables=backtests", "--warehouse", tmp_path).status == 0
    )
    whole = pq.read_table("data/out/backtests.parquet", filesystem=s3)
    monkeypatch.setenv("AWS_ENDPOINT_URL", through(relay, os.environ["AWS_ENDPOINT_URL"], 9_000))
    outcome = truecast("sink", "s3://data/new", "--tables=backtests", "--warehouse", tmp_path)
    assert (outcome.status, len(whole) > 0) == (1, True)
    assert not s3.get_file_info("data/new/backtests.parquet").is_file
    assert files_with(SECRET, tmp_path) == []


def test_mysql_is_a_source_and_a_sink(mysql, relay, tmp_path):
    engine = sa.create_engine(mysql.replace("mysql:", "mysql+pymysql:"), poolclass=sa.NullPool)
    keywords().to_sql("volumes", engine, index=False, dtype={"volume": sa.Numeric(18, 4)})
    flags = "--query", "select * from volumes where keyword like '%é%'", "--sink", mysql
    outcome = run(mysql, tmp_path, *flags)
    assert (outcome.status, statuses(tmp_path)) == (0, ["succeeded"]), outcome.err
    assert "has not changed" in sensor_of(tmp_path)().skip_message
    wanted = query(tmp_path, "from forecasts order by q50").q50.tolist()
    for url, status in [(mysql, 0), (through(relay, mysql, 14_000), 1)]:
        assert truecast("sink", url, "--warehouse", tmp_path).status == status
        assert pd.read_sql("select * from forecasts order by q50", engine).q50.tolist() == wanted
    with pytest.raises(InputError, match="Lost connection"):
        values_of(f"{url}?table=volumes")
    assert files_with(SECRET, tmp_path) == []
