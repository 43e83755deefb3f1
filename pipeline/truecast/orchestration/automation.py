"""Runs that nobody has to start: on a schedule, or when data arrives. Both repeat the last run."""

import os
import time
from threading import Thread

import dagster as dg

from truecast import ingest
from truecast.core.errors import InputError
from truecast.core.files import load_pickle
from truecast.core.serving import HOST
from truecast.core.settings import INPUT_FILES
from truecast.orchestration import home
from truecast.orchestration.resource import Dagster, launchpad_settings, run_config
from truecast.runner import ending
from truecast.runner.lock import is_locked, locked
from truecast.runner.request import last_settings

JOB = "forecast"
MONTHLY = "0 6 1 * *"
QUIET_SECONDS = 60  # a file that has not changed for this long has finished arriving
SHOWN = launchpad_settings()  # as they were when the UI loaded this
_NO_RUN_YET = "There is no run to repeat yet. Start one with `truecast run FILE`."


@dg.schedule(
    job_name=JOB,
    cron_schedule=os.environ.get(home.SCHEDULE, MONTHLY),
    default_status=dg.DefaultScheduleStatus[
        "RUNNING" if home.SCHEDULE in os.environ else "STOPPED"
    ],
)
def on_schedule() -> dg.RunRequest | dg.SkipReason:
    """Repeats the last run."""
    settings = last_settings(home.served_warehouse())
    return (
        dg.RunRequest(run_config=run_config(settings)) if settings else dg.SkipReason(_NO_RUN_YET)
    )


@dg.sensor(
    job_name=JOB,
    default_status=dg.DefaultSensorStatus["RUNNING" if home.WATCH in os.environ else "STOPPED"],
)
def on_new_data(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Repeats the last run once a new or changed file has finished arriving at its source."""
    warehouse = home.served_warehouse()
    if not (settings := last_settings(warehouse)):
        return dg.SkipReason(_NO_RUN_YET)
    try:
        sources = filter(None, map(settings.get, INPUT_FILES))
        files = [file for source in sources for file in ingest.source_files(source)]
        # Copying and moving can keep a file's old mtime, but never its ctime.
        changed = max(status.st_ctime for file in files for status in (file.stat(), file.lstat()))
    except (InputError, FileNotFoundError) as error:
        return dg.SkipReason(str(error))
    if is_locked(warehouse, Dagster(context.instance).has_ended):
        return dg.SkipReason("A run is under way.")
    # Only publishing settles a delivery. If its run fails, the run key keeps it from repeating.
    if (read_at := load_pickle(warehouse.read_at)) and changed <= read_at.timestamp():
        return dg.SkipReason(f"{settings['file']} has not changed since it was published.")
    if time.time() - changed < QUIET_SECONDS:
        return dg.SkipReason(f"{settings['file']} may still be arriving.")
    return dg.RunRequest(run_key=str(changed), run_config=run_config(settings))


@dg.run_failure_sensor(default_status=dg.DefaultSensorStatus.RUNNING)
def on_crash(context: dg.RunFailureSensorContext) -> None:
    """Alerts for a run whose process was killed. Any other failure has alerted by itself."""
    warehouse = home.served_warehouse()
    unfinished = warehouse.unfinished_run
    if unfinished and unfinished.run_id == context.dagster_run.run_id:
        with locked(warehouse, unfinished.run_id, Dagster(context.instance).has_ended):
            if killed := ending.settle_killed_run(warehouse):
                ending.show_in_sql(warehouse, killed)


@dg.sensor(
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus["RUNNING" if home.PORT in os.environ else "STOPPED"],
)
def on_new_settings(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Reloads the UI after a run with other settings, so that the launchpad opens with those."""
    is_busy = is_locked(home.served_warehouse(), Dagster(context.instance).has_ended)
    if home.PORT not in os.environ or is_busy or launchpad_settings() == SHOWN:
        return dg.SkipReason("The launchpad has the last run's settings.")
    from dagster_graphql import DagsterGraphQLClient

    client = DagsterGraphQLClient(HOST, int(os.environ[home.PORT]))
    # The reload replaces this very process, so nothing waits for it.
    Thread(target=client.reload_repository_location, args=["truecast"], daemon=True).start()
    return dg.SkipReason("The launchpad is taking up the last run's settings.")
