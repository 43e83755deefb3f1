"""One run's hold on its warehouse, which every stage works through."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from logging import Logger
from typing import Protocol

from truecast.core.errors import InputError
from truecast.core.files import save_pickle
from truecast.core.progress import Bar
from truecast.core.settings import Settings
from truecast.quality.records import CheckResult, checks_table
from truecast.runner import ending
from truecast.runner.checkpoint import Checkpoint
from truecast.runner.inputs import localised
from truecast.runner.lock import Reservation, locked
from truecast.runner.request import Request
from truecast.runner.shards import Shards
from truecast.warehouse.build import Build
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.record import RunRow
from truecast.warehouse.recovery import restore_link


class Orchestrator(Protocol):
    def process_of(self, run_id: str) -> int:
        """The id of the process that lasts as long as the run."""

    def has_ended(self, run_id: str) -> bool: ...

    def report_killed(self, run_id: str, message: str) -> None: ...


@dataclass
class Run:
    request: Request
    settings: Settings  # the request's, or those of the work in hand once it is taken up
    warehouse: Warehouse
    row: RunRow
    log: Logger
    checks: list[CheckResult] = field(default_factory=list)
    error: BaseException | None = None
    is_over: bool = False  # no stage comes after those that it has begun
    reworded: Callable[[str], str] = str  # a message, for whoever started the run
    stage: tuple[str, Bar] | None = None

    def begin(self, doing: str) -> Bar:
        """Several steps may make one stage, and then share its bar."""
        if not self.stage or self.stage[0] != doing:
            self.log.info(doing)
            self.stage = doing, Bar(lambda text: self.log.info(f"{doing}: {text}"))
        return self.stage[1]

    def warn(self, message: str) -> None:
        self.log.warning(self.reworded(message))

    def record(self, checks: list[CheckResult]) -> None:
        self.checks, run_id = checks, self.row.run_id
        self.warehouse.record.write("quality_checks", run_id, checks_table(checks, run_id))

    def advance(self, checkpoint: Checkpoint) -> None:
        save_pickle(self.warehouse.checkpoint, checkpoint)
        self.checkpoint = self._take_up(checkpoint)

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """A run that has not read the file goes on from where the latest one got to."""
        checkpoint = Checkpoint.load(self.warehouse)
        checkpoint.require_fit(self.request)
        return self._take_up(checkpoint)

    @property
    def local(self) -> Settings:
        """For reading: with the copies of the inputs that are at a URL."""
        return localised(self.settings, self.warehouse)

    @property
    def shards(self) -> Shards:
        if self.checkpoint.shards is None:
            raise InputError("The panel has not been prepared. Run all the steps.")
        return self.checkpoint.shards

    @property
    def build(self) -> Build:
        return self.warehouse.build(self.row.run_id)

    def _take_up(self, checkpoint: Checkpoint) -> Checkpoint:
        """The work in hand decides what this run is a run of."""
        self.settings, self.checks = checkpoint.settings, checkpoint.checks
        self.row = replace(
            self.row,
            source=self.settings.file,
            settings=self.settings.model_dump_json(),
            fingerprint=checkpoint.fingerprint,
            **checkpoint.facts,
        )
        self.warehouse.record.write_run(self.row)
        return checkpoint


@contextmanager
def open_run(
    request: Request, run_id: str, log: Logger, orchestrator: Orchestrator
) -> Iterator[Run]:
    """Begins the run, or takes it over from the process of its previous step."""
    warehouse, leader = Warehouse(request.settings.warehouse), orchestrator.process_of(run_id)
    warehouse.create()

    def on_wait() -> None:
        log.info(f"Waiting for another run or step in {warehouse.root}")

    with locked(warehouse, run_id, orchestrator.has_ended, on_wait) as reserved:
        if reserved and reserved.run_id == run_id:
            request, row, checks = reserved.state
        else:
            ending.require_record(warehouse, run_id, request.settings.file)
            restore_link(warehouse)
            _end_previous_run(warehouse, reserved, log, orchestrator)
            row, checks = _new_row(warehouse, run_id, request.settings), []
        run = Run(request, request.settings, warehouse, row, log, checks)
        try:
            ending.begin(warehouse, row)
            yield run
        finally:
            if (error := run.error or sys.exception()) or run.is_over or leader == os.getpid():
                ending.end(warehouse, run.row, run.checks, error)
            else:
                if warehouse.published != run.build:  # as it will stand if no step follows
                    warehouse.record.write_run(ending.unfinished(run.row))
                state = request, run.row, run.checks
                save_pickle(warehouse.reservation, Reservation(run_id, leader, time.time(), state))


def _end_previous_run(
    warehouse: Warehouse, reserved: Reservation | None, log: Logger, orchestrator: Orchestrator
) -> None:
    if reserved and orchestrator.has_ended(reserved.run_id):  # it had only some of the steps
        _, row, checks = reserved.state
        ending.end(warehouse, row, checks, None)
    if run_id := warehouse.unfinished_id:
        orchestrator.report_killed(run_id, ending.KILLED)
    if killed := ending.settle_killed_run(warehouse):
        log.warning(f"The run of {killed.started_at:%F %R} UTC never ended. {killed.message}")


def _new_row(warehouse: Warehouse, run_id: str, settings: Settings) -> RunRow:
    for ended in warehouse.record.read("runs", run_id).to_pylist():
        raise InputError(f"Another step has ended this run. {ended['message']}")
    return RunRow(
        run_id=run_id,
        status="interrupted",  # until it lives to say otherwise
        started_at=datetime.now(UTC),
        source=settings.file,
        settings=settings.model_dump_json(),
        version=version("truecast"),
    )
