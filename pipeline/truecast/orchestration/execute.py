"""Running the job in this process, with its history where the UI finds it."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import dagster as dg
from dagster._core import remote_origin as origins
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import execute_run
from filelock import FileLock

from truecast.core.settings import Settings, anchored
from truecast.orchestration import home
from truecast.orchestration.automation import JOB
from truecast.orchestration.definitions import definitions
from truecast.orchestration.resource import run_config
from truecast.warehouse.folder import Warehouse

# Where the UI has the same job. It lists and re-executes only runs that say so, which those of
# `execute_in_process` do not.
_LOCATION = origins.RegisteredCodeLocationOrigin("truecast")
_ORIGIN = origins.RemoteJobOrigin(origins.RemoteRepositoryOrigin(_LOCATION, "__repository__"), JOB)
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def execute(settings: Settings, run_id: str, tell: Callable[[str, bool], None]) -> None:
    """Raises what ended the run. `tell` hears what it is doing, and whether that is a warning."""

    def listen(entry: dg.EventLogEntry) -> None:
        is_ours = not entry.is_dagster_event and not entry.step_key  # Dagster's notes have a step
        if is_ours and entry.level in (logging.INFO, logging.WARNING):
            tell(entry.user_message, entry.level == logging.WARNING)

    given = settings.model_dump(mode="json", exclude_defaults=True)
    given = anchored(given | {"warehouse": settings.warehouse})
    with _instance(Warehouse(settings.warehouse)) as instance:
        instance.add_event_listener(run_id, listen)
        job = definitions.resolve_job_def(JOB)
        config = run_config(given) | _QUIET
        run = instance.create_run_for_job(
            job, run_id=run_id, run_config=config, remote_job_origin=_ORIGIN
        )
        try:
            execute_run(InMemoryJob(job), run, instance, raise_on_error=True)
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except dg.DagsterResourceFunctionError as error:
            raise error.user_exception from None


@contextmanager
def _instance(warehouse: Warehouse) -> Iterator[dg.DagsterInstance]:
    """The process gets its own `DAGSTER_HOME` back, as it may be a user's."""
    before = os.environ.get("DAGSTER_HOME")
    home.move_into(warehouse)
    try:
        # Two first runs would both create its tables.
        with FileLock(warehouse.dagster / "lock"):
            instance = dg.DagsterInstance.get()
        with instance:
            yield instance
    finally:
        del os.environ["DAGSTER_HOME"]
        os.environ.update({"DAGSTER_HOME": before} if before else {})
