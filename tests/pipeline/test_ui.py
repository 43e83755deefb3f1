"""`truecast ui` in a real browser."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from tests.pipeline.support import instance_of, query, statuses, truecast

PATIENCE = 300  # seconds


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def address(warehouse, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [Path(sys.executable).with_name("truecast"), "ui", "--warehouse", warehouse]
    with subprocess.Popen([*command, "--port", str(port)], cwd=tmp_path) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            helpers = psutil.Process(server.pid).children(recursive=True)
            server.terminate()
            _, left = psutil.wait_procs(helpers, PATIENCE)
    assert not left


@pytest.fixture
def page(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=address, viewport={"width": 1600, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield page


def test_the_ui_shows_the_graph_and_past_runs_and_one_click_runs_it(page, warehouse):
    page.goto("/locations/truecast/jobs/forecast")
    expect(page.get_by_text("ingest", exact=True).first).to_be_visible()  # a group in the graph
    page.get_by_text("Materialize all").click()
    expect(page.get_by_text("Launched run")).to_be_visible()

    page.get_by_role("tab", name="Runs").click()
    from_the_command_line = query(warehouse, "from runs order by started_at").run_id[0]
    expect(page.get_by_text(from_the_command_line[:8])).to_be_visible()
    page.close()  # an open page keeps the server busy

    with instance_of(warehouse) as instance:
        wait_until(lambda: instance.get_runs(limit=1)[0].is_finished)
    assert statuses(warehouse) == ["succeeded", "succeeded"]
    assert query(warehouse, "from runs").fingerprint.nunique() == 1


def test_a_busy_port_or_a_bad_schedule_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        outcome = truecast("ui", "--warehouse", tmp_path, "--port", port)
    assert (outcome.status, "--port" in outcome.err) == (2, True)
    outcome = truecast("ui", "--warehouse", tmp_path, "--port", port, "--schedule", "monthly")
    assert (outcome.status, "not a cron schedule" in outcome.err) == (2, True)
