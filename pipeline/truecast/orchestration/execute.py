"""Running the job from the command line, with its history where the UI finds it."""

import logging
from collections.abc import Callable

import dagster as dg

from truecast.orchestration import home
from truecast.orchestration.automation import JOB
from truecast.orchestration.definitions import definitions
from truecast.orchestration.launchpad import anchored, run_config
from truecast.settings import Settings
from truecast.warehouse.folder import Warehouse

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def execute(settings: Settings, run_id: str, tell: Callable[[str, bool], None]) -> None:
    """Raises what ended the run. `tell` hears what it is doing, and whether that is a warning."""

    def listen(entry: dg.EventLogEntry) -> None:
        if not entry.is_dagster_event and entry.level >= logging.INFO:
            tell(entry.user_message, entry.level >= logging.WARNING)

    home.move_into(Warehouse(settings.warehouse))
    with dg.DagsterInstance.get() as instance:
        instance.add_event_listener(run_id, listen)
        definitions.resolve_job_def(JOB).execute_in_process(
            run_config(anchored(settings).model_dump(exclude_defaults=True)) | _QUIET,
            instance,
            run_id=run_id,
        )
