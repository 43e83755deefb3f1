"""What the tests of sources and sinks share."""

import sqlite3
from contextlib import closing

import pandas as pd
from tests.pipeline.support import tourism

from truecast import ingest
from truecast.core.settings import Settings


def keywords(months=60):
    """With a key of two columns, one of which is a number."""
    rows = tourism()
    rows = rows[rows.ds < rows.ds.min() + pd.DateOffset(months=months)]
    number = rows.unique_id.str[1:].astype(int)
    keyword = "l'été " + (number // 2).astype(str)
    return pd.DataFrame(
        {"Market": number % 2, "keyword": keyword, "month": rows.ds, "volume": rows.y}
    )


def values_of(source, **settings):
    chosen = Settings.of({"file": source, **settings})
    panel = ingest.read(chosen.file, chosen).sound_panel()
    return panel.ids.tolist(), panel.starts.tolist(), panel.y.values.tolist(), panel.calendar


def in_sqlite(path, sql=None, **tables):
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, rows in tables.items():
            rows.to_sql(name, connection, if_exists="append", index=False)
        if sql and sql.startswith("select"):
            return pd.read_sql(sql, connection)
        return connection.executescript(sql or "")


def files_with(secret, folder):
    """Parquet is compressed, so its rows are searched too."""
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert files
    records = [file for file in files if "record" in file.parts and file.suffix == ".parquet"]
    texts = {file: pd.read_parquet(file).to_csv().encode() for file in records}
    return [file for file in files if secret.encode() in file.read_bytes() + texts.get(file, b"")]
