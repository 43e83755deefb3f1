"""PostgreSQL as a source and a sink, and the example project on it."""

import runpy
import time
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import pandas as pd
import pytest
from adbc_driver_postgresql import dbapi
from tests.pipeline.support import query, run, sensor_of, statuses, truecast
from tests.servers.support import PASSWORD, SECRET, through
from tests.stack.support import files_with, keywords, values_of
from tests.stack.test_definitions import EXAMPLE

from truecast.core import urls
from truecast.core.errors import InputError
from truecast.orchestration import automation

MANY = """
    select n / 100 as id, date '2020-01-01' + n % 100 as ds, n % 7 + 1 as y
    from generate_series(0, 999999) n
"""


def sql(url, *statements):
    with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        return cursor.fetchall() if statements[-1].startswith("select") else None


@pytest.fixture(autouse=True)
def no_connection_is_left_open(postgres):
    yield
    others = (
        "select query from pg_stat_activity where datname is not null and pid != pg_backend_pid()"
    )
    assert any(not sql(postgres, others) or time.sleep(0.1) for _ in range(100)), sql(
        postgres, others
    )


def load(url, months):
    with dbapi.connect(url) as connection:
        keywords(months).to_sql("volumes", connection, if_exists="replace", index=False)


def test_its_own_types_read_as_psql_shows_them(postgres):
    rows = """
        select '00000000-0000-0000-0000-000000000001'::uuid as id, '{{}}'::jsonb as more,
            interval '1 day' as age, timestamptz '2024-03-31 00:00Z' + n * interval '1 hour' as at,
            (n + 1.125)::{} as amount
        from generate_series(0, 3) n -- a comment
    """
    berlin = f"{postgres}?options=-cTimeZone%3DEurope/Berlin"
    ids, _, y, calendar = values_of(berlin, query=rows.format("numeric"), id="id")
    assert (ids, y) == (["00000000-0000-0000-0000-000000000001"], [1.125, 2.125, 3.125, 4.125])
    assert str(calendar) == "hourly, in Europe/Berlin"
    assert values_of(postgres, query=rows.format("money"))[2] == [1.13, 2.13, 3.13, 4.13]


def test_a_query_cannot_write(postgres):
    load(postgres, 3)
    with pytest.raises(InputError, match="read-only transaction"):
        values_of(postgres, query="delete from volumes returning *")


def test_a_dropped_connection_publishes_no_part_of_the_rows(postgres, relay, tmp_path):
    outcome = run(through(relay, postgres, 20e6), tmp_path, "--query", MANY)
    assert (outcome.status, "closed the connection" in outcome.err) == (2, True), outcome.err
    assert (statuses(tmp_path), len(query(tmp_path, "from forecasts"))) == (["stopped"], 0)
    assert (SECRET in outcome.err, files_with(SECRET, tmp_path)) == (False, [])


def test_passwords_come_from_the_url_or_the_environment(postgres, monkeypatch):
    load(postgres, 3)
    monkeypatch.setattr(urls, "_typed", {})
    bare = f"{urls.Url.of(postgres).public}?table=volumes"
    for url, complaint in [(bare, "PGPASSWORD"), (bare.replace("@", f":{SECRET}@"), "failed")]:
        outcome = truecast("inspect", url)
        assert (outcome.status, complaint in outcome.err, SECRET in outcome.err) == (2, True, False)
    for name, value in {"PGPASSWORD": PASSWORD, "DATABASE_URL": postgres}.items():
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            assert truecast("inspect", bare).status == 0
    assert truecast("inspect", bare.replace("@", f":{PASSWORD}@")).status == 0  # unescaped


def test_readers_see_one_whole_run_and_keep_their_views(postgres, relay, tmp_path, monkeypatch):
    load(postgres, 60)
    flags = "--query", "select * from volumes", "--sink"
    sink = f"{postgres}?schema=Fore%22casts"
    outcomes = [run(postgres, tmp_path, *flags, sink)]
    assert outcomes[0].status == 0, outcomes[0].err
    sql(
        postgres,
        'set search_path = "Fore""casts"',
        'select from forecasts join public.volumes using ("Market", keyword)',  # their types agree
        "create view public.mine as select run_id from forecasts union all select run_id from plan",
        "create role analyst",
        "grant select on forecasts to analyst",
    )
    seen = "select count(distinct run_id), count(*), max(run_id) from mine"
    old = sql(postgres, seen)
    tick = sensor_of(tmp_path)
    assert "has not changed" in tick().skip_message
    load(postgres, 61)
    monkeypatch.setattr(automation, "QUIET_SECONDS", 0)
    assert isinstance(tick(), dg.RunRequest)

    outcomes.append(run(postgres, tmp_path, *flags, through(relay, sink, 12_000)))
    assert (outcomes[1].status, statuses(tmp_path)) == (1, ["succeeded"] * 2)
    assert "closed the connection" in outcomes[1].err
    assert sql(postgres, seen) == old
    with ThreadPoolExecutor(1) as thread:
        retry, states = thread.submit(truecast, "sink", sink, "--warehouse", tmp_path), {*old}
        while not retry.done():
            states.update(sql(postgres, seen))
    assert retry.result().status == 0, retry.result().err
    states.update(sql(postgres, seen))
    assert states == {(1, 72, run_id) for run_id in query(tmp_path, "from runs").run_id}
    granted = """select has_table_privilege('analyst', '"Fore""casts".forecasts', 'select')"""
    assert sql(postgres, granted) == [(True,)]
    sql(postgres, 'alter table "Fore""casts".forecasts alter mean type numeric(12, 2)')
    assert "The column mean of forecasts" in truecast("sink", sink, "--warehouse", tmp_path).err
    sql(postgres, "create schema own", "create view own.plan as select 1 as run_id")
    outcomes.append(truecast("sink", f"{postgres}?schema=own", "--warehouse", tmp_path))
    assert "The table plan in" in outcomes[-1].err
    assert sql(postgres, "select from pg_tables where schemaname = 'own'") == []
    assert (SECRET in repr(outcomes), files_with(SECRET, tmp_path)) == (False, [])


@pytest.mark.slow
def test_the_example_forecasts_a_table_into_a_table(postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", postgres)
    definitions = runpy.run_path(str(EXAMPLE))["defs"]
    (tmp_path / "home").mkdir()
    with dg.instance_for_test(temp_dir=str(tmp_path / "home")) as instance:
        assert (
            definitions.resolve_job_def("everything").execute_in_process(instance=instance).success
        )
        request = definitions.resolve_schedule_def("keywords_on_schedule")()
        job = definitions.resolve_job_def("keywords_forecast")
        run_id = job.execute_in_process(request.run_config, instance).run_id
    found = sql(postgres, "select run_id, min(ds), count(*) from forecasts group by 1")
    assert found == [(run_id, pd.Timestamp("2025-01").date(), 240)]
    assert sql(postgres, "select count(*) from top_keywords") == [(20,)]
    assert files_with(SECRET, tmp_path) == []
