"""No secret of a URL is in the settings, and each comes back for its own server alone."""

from urllib.parse import quote

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.pipeline.support import truecast

from truecast.core.places import taken_in
from truecast.core.settings import Settings, anchored
from truecast.core.urls import Url


@pytest.mark.parametrize(
    ("typed", "held"),
    [
        (
            "postgresql://app:s3cret@db:5432/web?sslmode=require",
            "postgresql://app@db:5432/web?sslmode=require",
        ),
        ("postgresql://app:s3@c/r#e?t@db/web", "postgresql://app@db/web"),
        (
            "postgresql://db:5432/web?user=me@corp&password=s3cret",
            "postgresql://db:5432/web?user=me@corp",
        ),
        (
            "postgresql://app@db/web?sslkey=/keys/a&sslpassword=s3cret",
            "postgresql://app@db/web?sslkey=/keys/a",
        ),
        ("mssql+pyodbc:///?odbc_connect=PWD%3Ds3cret", "mssql+pyodbc:///"),
        ("s3://KEY:s3/cret@bucket/part-?.csv", "s3://bucket/part-?.csv"),
        ("s3://bucket/at=10:00/a@b.csv", "s3://bucket/at=10:00/a@b.csv"),
        ("file:///data/my%20sales.csv", "/data/my sales.csv"),
        ("sales.sqlite", "sqlite:///sales.sqlite"),
    ],
)
def test_what_the_settings_hold(typed, held):
    assert Settings.of({"file": typed}).file == held


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters(min_codepoint=33, codec="utf-8"), min_size=1))
def test_any_password_reaches_the_driver_as_it_was(password):
    held = taken_in(f"mysql://app:{quote(password, safe='')}@db.invalid/web")
    assert held == "mysql://app@db.invalid/web"
    assert sa.make_url(str(Url.of(held).with_secrets())).password == password


def test_the_environment_gives_a_password_only_to_its_own_login(monkeypatch):
    monkeypatch.setenv("ANY_NAME", "postgres://app:s3cret@one.invalid/web")

    def password(url):
        return Url.of(f"postgresql://{url}").with_secrets().password

    assert password("app@one.invalid/web?schema=a") == "s3cret"
    others = "app@two.invalid/web", "root@one.invalid/web", "app@one.invalid/web?host=two.invalid"
    assert [*map(password, others)] == [None] * 3


def test_a_database_file_is_anchored_and_a_server_is_not(tmp_path):
    given = {"file": "sqlite:///a.db?table=t", "sink": ["s3://b/c", "out"]}
    assert anchored(given, tmp_path) == {
        "file": f"sqlite:///{tmp_path}/a.db?table=t",
        "sink": ["s3://b/c", f"{tmp_path}/out"],
    }


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("f.csv {url}", "unrecognized arguments"),
        ("f.csv --warehouse {url}", "use --sink"),
        ("f.csv --horizon {url}", "horizon cannot be"),
        ("f.csv --query select", "needs the URL of a database"),
        ("s3://b/data --sink s3://b/data/out", "would read what is written"),
        ("f.csv --sink postgresql//a:s3cret@db.invalid/b", "Write a URL as"),
        ("postgresql:/a:s3cret@db.invalid/b", "Write a URL as"),
        ("Server=db.invalid;Password=s3cret", "Write a URL as"),
        ("f.csv a:s3cret@db.invalid/b", "unrecognized arguments"),
        ("f.csv --sink s3:/bucket", "Write a URL as"),
        ("f.csv --sink {url}?table=t", "--sink-tables"),
        ("f.csv --sink s3://bucket/out.parquet", "A sink is a folder"),
        ("f.csv --as-of 01/02/2024", "2024-03-31"),
    ],
)
def test_a_complaint_quotes_no_secret(words, complaint):
    outcome = truecast("run", *words.format(url="postgresql://a:s3cret@db.invalid/b").split())
    assert (outcome.status, complaint in outcome.err, "s3cret" in outcome.err) == (2, True, False)
