"""What `truecast ui` loads: the data sets of the warehouses that it serves."""

import os
from threading import Thread

import dagster as dg

from truecast.core.serving import HOST
from truecast.orchestration import history, home
from truecast.orchestration.assembly import assemble
from truecast.orchestration.data_set import DataSet
from truecast.orchestration.resource import Dagster, launchpad_settings
from truecast.runner.lock import is_locked
from truecast.runner.replay import past_deliveries

_SERVED = [DataSet(name, warehouse) for name, warehouse in home.served().items()]
_SHOWN = [*map(launchpad_settings, _SERVED)]  # as they were when the UI loaded this


@dg.sensor(
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus["RUNNING" if home.PORT in os.environ else "STOPPED"],
)
def on_new_settings(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Reloads the UI after a run with other settings, so that the launchpad opens with those."""
    if context.cursor != (names := repr([data.name for data in _SERVED])):
        # This UI's history may be newer than a warehouse's last run.
        for data in _SERVED:
            history.offer(context.instance, data, past_deliveries(data.warehouse))
        context.update_cursor(names)
    is_busy = any(
        is_locked(data.warehouse, Dagster(context.instance).has_ended) for data in _SERVED
    )
    if home.PORT not in os.environ or is_busy or [*map(launchpad_settings, _SERVED)] == _SHOWN:
        return dg.SkipReason("The launchpad has the last run's settings.")
    from dagster_graphql import DagsterGraphQLClient

    client = DagsterGraphQLClient(HOST, int(os.environ[home.PORT]))
    # The reload replaces this very process, so nothing waits for it.
    Thread(target=client.reload_repository_location, args=["truecast"], daemon=True).start()
    return dg.SkipReason("The launchpad is taking up the last run's settings.")


definitions = dg.Definitions.merge(
    *(
        assemble(data, (), os.environ.get(home.SCHEDULE), home.WATCH in os.environ)
        for data in _SERVED
    ),
    # Also for a selection of assets, where a process a step would cost seconds.
    dg.Definitions(sensors=[on_new_settings], executor=dg.in_process_executor),
)
