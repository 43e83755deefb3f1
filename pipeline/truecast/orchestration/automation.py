"""Runs that nobody has to start: on a schedule, or when data arrives."""

import json
import time
from dataclasses import astuple

import dagster as dg

from truecast.core.errors import InputError
from truecast.core.settings import Settings, with_setting_names
from truecast.orchestration.data_set import FORECAST, DataSet
from truecast.orchestration.resource import Dagster
from truecast.runner import ending
from truecast.runner.arrivals import Sighting, changed_at
from truecast.runner.lock import is_locked, locked

MONTHLY = "0 6 1 * *"
QUIET_SECONDS = 60  # data that has not changed for this long has finished arriving
_NO_RUN_YET = "There is no run to repeat yet. Start one with `truecast run FILE`."


def schedule(data: DataSet, cron: str | None) -> dg.ScheduleDefinition:
    @dg.schedule(
        name=data.named("on_schedule"),
        job_name=data.named(FORECAST),
        cron_schedule=cron or MONTHLY,
        default_status=dg.DefaultScheduleStatus["RUNNING" if cron else "STOPPED"],
    )
    def on_schedule() -> dg.RunRequest | dg.SkipReason:
        """Forecasts at fixed times."""
        if settings := data.standing_settings():
            return dg.RunRequest(run_config=data.config(settings))
        return dg.SkipReason(_NO_RUN_YET)

    return on_schedule


def sensors(data: DataSet, watch: bool) -> list[dg.SensorDefinition]:
    @dg.sensor(
        name=data.named("on_new_data"),
        job_name=data.named(FORECAST),
        default_status=dg.DefaultSensorStatus["RUNNING" if watch else "STOPPED"],
    )
    def on_new_data(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Forecasts once new files, objects or rows have finished arriving."""
        try:
            return _look(context, data)
        except (InputError, FileNotFoundError) as error:
            return dg.SkipReason(with_setting_names(str(error)))

    @dg.run_failure_sensor(
        name=data.named("on_crash"), default_status=dg.DefaultSensorStatus.RUNNING
    )
    def on_crash(context: dg.RunFailureSensorContext) -> None:
        """Alerts for a run whose process was killed. Any other failure has alerted by itself."""
        if data.warehouse.unfinished_id == (run_id := context.dagster_run.run_id):
            with locked(data.warehouse, run_id, Dagster(context.instance).has_ended):
                if killed := ending.settle_killed_run(data.warehouse):
                    ending.show_in_sql(data.warehouse, killed)

    return [on_new_data, on_crash]


def _look(context: dg.SensorEvaluationContext, data: DataSet) -> dg.RunRequest | dg.SkipReason:
    warehouse, sighting = data.warehouse, Sighting(*json.loads(context.cursor or "[]"))
    if not (given := data.standing_settings()):
        return dg.SkipReason(_NO_RUN_YET)
    if is_locked(warehouse, Dagster(context.instance).has_ended):
        return dg.SkipReason("A run is under way.")
    if time.time() < sighting.next_look:
        return dg.SkipReason("The last look at the source was slow, so it is given a rest.")
    settings = Settings.of(given)
    sighting = sighting.renewed(settings, warehouse)
    context.update_cursor(json.dumps(astuple(sighting)))
    if (changed := changed_at(settings, warehouse, sighting)) is None:
        return dg.SkipReason(f"{settings.file} has not changed since it was published.")
    if time.time() - changed < QUIET_SECONDS:
        return dg.SkipReason(f"{settings.file} may still be arriving.")
    # Only publishing settles a delivery. If its run fails, the run key keeps it from repeating.
    return dg.RunRequest(run_key=str(changed), run_config=data.config(given))
