"""Who is told what, over a series of runs."""

import logging
import socket
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from apprise.plugins.custom_json import NotifyJSON

from truecast.core.errors import InputError
from truecast.quality import alerts_from, deliver, failure_alert, unreadable_file
from truecast.quality.alerting import addresses
from truecast.quality.alerting.digests import digest
from truecast.quality.records import ALERTS_SCHEMA, Alert, fingerprint_of


def warning(name, message, series=()):
    examples = [{"unique_id": unique_id} for unique_id in series]
    return Alert(name, "warning", message, fingerprint_of(name, sorted(series)), examples)


DRIFT = warning("drift", "Errors have doubled.", ["north", "south"])
STUCK = warning("stuck_values", "One value repeats.", ["east"])
CRASH = failure_alert("The disk is full.")


class Runs:
    """Keeps the record between runs, as the warehouse does."""

    def __init__(self, monkeypatch):
        self.monkeypatch, self.past, self.since = monkeypatch, ALERTS_SCHEMA.empty_table(), None
        self.to()

    def to(self, *urls):
        self.monkeypatch.setenv(addresses.VARIABLE, " ".join(urls))

    def __call__(self, *alerts, source="sales.csv"):
        began = datetime.now(UTC)
        self.rows = deliver(
            [*alerts], self.past, run_id=str(began), source=source, since=self.since
        )
        self.past = pa.concat_tables([self.past, self.rows])
        if all(alert.severity == "warning" for alert in alerts):
            self.since = began
        return self.rows["status"].to_pylist()


@pytest.fixture
def run(monkeypatch):
    return Runs(monkeypatch)


def test_one_digest_reaches_mail_and_webhook(run, mailbox, hook):
    run.to(f"{mailbox.url},{hook.url}")
    assert run(DRIFT, CRASH) == ["sent", "sent"]
    (mail,), (post,) = mailbox.received, hook.received
    assert mail["Subject"] == post["title"] == "truecast: 2 alerts, the run stopped"
    for text in mail.get_content(), post["message"], digest(run.rows):
        assert all(part in text for part in ("Errors have doubled", "south", "The disk is full"))


def test_without_an_address_alerts_are_kept_and_go_out_once_there_is_one(run, hook):
    alerts = alerts_from(unreadable_file(InputError("No column holds dates.")))
    assert run(*alerts) == ["no_address"]
    assert digest(run.rows) == "ERROR schema: No column holds dates."
    run.to(hook.url)
    assert run(*alerts) == ["sent"]


def test_a_clean_run_says_nothing(run, hook):
    run.to(hook.url)
    assert (run(), digest(run.rows), hook.received) == ([], "", [])


def test_a_problem_is_sent_once_and_again_when_it_comes_back(run, hook):
    run.to(hook.url)
    assert [run(DRIFT), run(DRIFT)] == [["sent"], ["unchanged"]]
    assert run(DRIFT, STUCK) == ["unchanged", "sent"]
    assert "drift" not in hook.received[-1]["message"]
    assert [run(), run(DRIFT)] == [[], ["sent"]]
    assert len(hook.received) == 3


def test_a_stopped_run_does_not_clear_a_warning_but_any_run_clears_an_error(run, hook):
    run.to(hook.url)
    assert [run(DRIFT), run(CRASH), run(CRASH)] == [["sent"], ["sent"], ["unchanged"]]
    assert [run(failure_alert("Another cause.")), run(CRASH)] == [["sent"], ["sent"]]
    assert [run(DRIFT), run(CRASH)] == [["unchanged"], ["sent"]]


def test_a_failed_delivery_is_retried_for_that_address_alone(run, mailbox, hook):
    run.to(mailbox.url, hook.url)
    hook.status = 500
    assert run(DRIFT) == ["failed"]
    assert "Not delivered" in digest(run.rows)
    hook.status = 200
    assert [run(DRIFT), run(DRIFT)] == [["sent"], ["unchanged"]]
    assert len(mailbox.received) == len(hook.received) == 1


def test_an_undelivered_alert_outlives_its_problem_and_a_run_without_addresses(run, hook):
    run.to(hook.url)
    hook.status = 500
    assert [run(CRASH), run()] == [["failed"], ["failed"]]
    run.to()
    assert run(DRIFT) == ["no_address"]
    run.to(hook.url)
    hook.status = 200
    assert [run(), run()] == [["sent"], []]
    (post,) = hook.received
    assert "run_failed, from the run of" in post["message"]
    assert "stopped" not in post["title"]


def test_a_silent_server_holds_up_neither_the_run_nor_other_addresses(run, hook, monkeypatch):
    run.to(hook.url)
    run(DRIFT)  # loads Apprise's plugins, so that the short limit is for sending alone
    monkeypatch.setattr(addresses, "TIME_LIMIT", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        run.to(f"json://127.0.0.1:{silent.getsockname()[1]}?rto=60", hook.url)
        assert run(STUCK) == ["failed"]
    assert "gave no answer" in digest(run.rows)
    assert len(hook.received) == 2


def test_addresses_reach_no_log_and_no_row(run, hook, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    hook.status = 401
    run.to("hunter2", hook.url, "nosuchservice://hunter2")
    assert run(DRIFT) == ["failed"]
    assert digest(run.rows).count("not an address") == 2
    assert "hunter2" not in f"{run.past.to_pylist()}{caplog.text}{capsys.readouterr()}"


def test_users_text_stays_text(run, mailbox, hook):
    odd = "<b>x</b> [a](b) <at>Sam</at> @everyone\r\nBcc: other@example.com\x1b[2J"
    run.to(f"{mailbox.url}&format=html", f"{hook.url}?format=markdown")
    run(warning("drift", "Errors have doubled.", [odd]), source=odd)
    (mail,), (post,) = mailbox.received, hook.received
    html = mail.get_body(["html"]).get_content()
    assert mail["Bcc"] is None
    assert "&lt;b&gt;" in html and "<b>" not in html
    for markup in "<b>", "[a](b)", "<at>", "@everyone", "\nBcc", "\x1b":
        assert markup not in post["message"]
    assert "\x1b" not in digest(run.rows)


@pytest.mark.parametrize(
    ("limit", "query", "messages", "is_whole"),
    [
        (160, "", 1, False),
        (160, "?overflow=split", 17, True),
        (160, "?overflow=upstream", 1, True),
        (2000, "", 2, True),
        (2000, "?overflow=truncate", 1, False),
    ],
)
def test_a_long_digest_overflows_as_the_address_says_or_the_service_suits(
    run, hook, monkeypatch, limit, query, messages, is_whole
):
    monkeypatch.setattr(NotifyJSON, "body_maxlen", limit)
    run.to(hook.url + query)
    run(*(warning(name, "Many words. " * 62) for name in "abc"), CRASH)
    text = "".join(post["message"] for post in hook.received)
    assert len(hook.received) == messages
    assert text.startswith("ERROR run_failed")
    assert text.endswith("table.") == is_whole
