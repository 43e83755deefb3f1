"""`truecast ui` in a real browser."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from tests.pipeline.support import deliver, instance_of, run, run_config, truecast

from truecast.runner.lock import is_locked
from truecast.warehouse.folder import Warehouse

PATIENCE = 300  # seconds
AUTOMATIC = "--watch", "--schedule", "0 6 1 1 *"
SWITCHES = [f"/locations/truecast/{s}" for s in ("sensors/on_new_data", "schedules/on_schedule")]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def served(warehouse, *flags):
    """A page on the UI, which is started from the folder above the warehouse."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [Path(sys.executable).with_name("truecast"), "ui", "--warehouse", warehouse, *flags]
    with subprocess.Popen([*command, "--port", str(port)], cwd=warehouse.parent) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                size = {"width": 1600, "height": 1000}
                page = browser.new_page(base_url=f"http://127.0.0.1:{port}", viewport=size)
                page.set_default_timeout(PATIENCE * 1000)
                expect.set_options(timeout=PATIENCE * 1000)
                yield page
        finally:
            helpers = psutil.Process(server.pid).children(recursive=True)
            server.terminate()
            _, left = psutil.wait_procs(helpers, PATIENCE)
    assert not left


@contextmanager
def launching(page, warehouse):
    """Waits for the run that the block starts."""
    with instance_of(warehouse) as instance:
        before = instance.get_runs_count()
        yield
        wait_until(lambda: instance.get_runs_count() > before)
        page.goto("about:blank")  # an open page keeps the server busy
        wait_until(lambda: instance.get_runs(limit=1)[0].is_finished)


def last_run(warehouse):
    return Warehouse(warehouse).record.runs[-1]


def materialize(page, warehouse, asset, settings=None):
    with launching(page, warehouse):
        page.goto(f"/assets/{asset}")
        button = page.get_by_role("button", name="Materialize")
        button.first.click(modifiers=["Shift"] * bool(settings))
        if settings:
            page.locator(".CodeMirror").first.wait_for()
            config = json.dumps(run_config(settings))
            page.locator(".CodeMirror").first.evaluate("(e, t) => e.CodeMirror.setValue(t)", config)
            button.last.click()
    return last_run(warehouse)


def launchpad(page):
    page.goto("/locations/truecast/jobs/forecast")
    page.get_by_role("button", name="Materialize all").click(modifiers=["Shift"])
    editor = page.locator(".CodeMirror", has_text="resources")
    return editor.evaluate("editor => editor.CodeMirror.getValue()")


def check_that_a_click_repeats(page, warehouse, last, horizon):
    assert f"horizon: {horizon}" in launchpad(page)
    with launching(page, warehouse):
        page.goto("/locations/truecast/jobs/forecast")
        expect(page.get_by_text("To forecast your own file")).to_be_visible()
        expect(page.get_by_text("ingest", exact=True).first).to_be_visible()  # in the graph
        page.get_by_text("Materialize all").click()
    repeated = last_run(warehouse)
    assert repeated.run_id != last.run_id
    assert (repeated.status, repeated.fingerprint) == ("succeeded", last.fingerprint)

    page.goto("/assets/leaderboard")
    expect(page.get_by_role("cell", name="ensemble (published)", exact=True)).to_be_visible()


def check_the_settings_of_runs(page, warehouse, first):
    partial = materialize(page, warehouse, "leaderboard")
    with instance_of(warehouse) as instance:
        assert instance.get_run_by_id(partial.run_id).is_success
    refused = materialize(page, warehouse, "leaderboard", {"horizon": 5})
    assert refused.status == "stopped"
    assert "horizon 2, not 5" in refused.message

    with launching(page, warehouse):
        page.goto(f"/runs/{first.run_id}")  # one from the command line
        page.get_by_role("button", name="Re-execute all").click()
    assert json.loads(last_run(warehouse).settings)["horizon"] == 4
    wait_until(lambda: "horizon: 4" in launchpad(page))


def check_that_no_delivery_is_missed(page, warehouse, file):
    deliver(file, 62)
    assert materialize(page, warehouse, "report").observations != 12 * 62
    wait_until(lambda: Warehouse(warehouse).record.last_success.observations == 12 * 62)
    wait_until(lambda: not is_locked(Warehouse(warehouse), lambda _: False))


def test_a_click_repeats_the_last_run_and_shows_its_results(warehouse):
    with served(warehouse) as page:
        check_that_a_click_repeats(page, warehouse, last_run(warehouse), horizon=3)


@pytest.mark.slow
def test_runs_have_the_settings_that_a_user_expects_and_watching_restarts(warehouse, second_file):
    """One test, as each start of the UI takes a minute."""
    (warehouse.parent / "elsewhere").mkdir()
    (warehouse.parent / ".env").write_text(f"DAGSTER_HOME={warehouse.parent / 'elsewhere'}\n")
    assert run(second_file, warehouse, "--horizon", 4).status == 0
    first = last_run(warehouse)
    assert run(second_file, warehouse, "--horizon", 2).status == 0
    second = last_run(warehouse)
    assert run("mistyped.csv", warehouse).status == 2

    with served(warehouse, *AUTOMATIC) as page, instance_of(warehouse) as instance:
        for path in SWITCHES:
            page.goto(path)
            page.locator("label:has(input[type=checkbox]:checked)").first.click()
        wait_until(lambda: sum(not s.is_running for s in instance.all_instigator_state()) == 2)
        check_that_a_click_repeats(page, warehouse, second, horizon=2)
        check_the_settings_of_runs(page, warehouse, first)
    assert not list((warehouse.parent / "elsewhere").iterdir())

    with served(warehouse, *AUTOMATIC) as page:
        for path in SWITCHES:
            page.goto(path)
            expect(page.locator("input[type=checkbox]").first).to_be_checked()
        check_that_no_delivery_is_missed(page, warehouse, second_file)


def test_a_busy_port_or_a_bad_schedule_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        outcome = truecast("ui", "--warehouse", tmp_path, "--port", port)
    assert (outcome.status, "--port" in outcome.err) == (2, True)
    outcome = truecast("ui", "--warehouse", tmp_path, "--port", port, "--schedule", "monthly")
    assert (outcome.status, "not a cron schedule" in outcome.err) == (2, True)
