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
from truecast.orchestration.assembly import assemble
from truecast.orchestration.data_set import FORECAST, REPLAY, DataSet
from truecast.orchestration.history import offer
from truecast.warehouse.folder import Warehouse

# Where the UI has the same job. It lists and re-executes only runs that say so, which those of
# `execute_in_process` do not.
_LOCATION = origins.RegisteredCodeLocationOrigin("truecast")
_REPOSITORY = origins.RemoteRepositoryOrigin(_LOCATION, "__repository__")
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def execute(settings: Settings, run_id: str, tell: Callable[[str, bool], None]) -> None:
    """Raises what ended the run. `tell` hears what it is doing, and whether that is a warning."""

    def listen(entry: dg.EventLogEntry) -> None:
        # Notes for the UI alone name their step. In a replay, which is one step, all of them do.
        is_ours = not entry.is_dagster_event and (settings.as_of or not entry.step_key)
        if is_ours and entry.level in (logging.INFO, logging.WARNING):
            tell(entry.user_message, entry.level == logging.WARNING)

    given = settings.model_dump(mode="json", exclude_defaults=True)
    given = anchored(given | {"warehouse": settings.warehouse})
    warehouse, tags = Warehouse(settings.warehouse), {}
    data = DataSet(home.seat_of(warehouse)[0], warehouse)
    job = assemble(data).resolve_job_def(data.named(REPLAY if settings.as_of else FORECAST))
    with _instance(warehouse) as instance:
        instance.add_event_listener(run_id, listen)
        if settings.as_of:
            offer(instance, data, [settings.as_of])
            tags["dagster/partition"] = settings.as_of
            tags["dagster/partition_set"] = f"{job.name}_partition_set"
        run = instance.create_run_for_job(
            job,
            run_id=run_id,
            run_config=data.config(given) | _QUIET,
            tags=tags,
            remote_job_origin=origins.RemoteJobOrigin(_REPOSITORY, job.name),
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
    folder = home.move_into(warehouse)
    try:
        # Two first runs would both create its tables.
        with FileLock(folder / "lock"):
            instance = dg.DagsterInstance.get()
        with instance:
            yield instance
    finally:
        del os.environ["DAGSTER_HOME"]
        os.environ.update({"DAGSTER_HOME": before} if before else {})
