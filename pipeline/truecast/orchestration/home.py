"""What a Dagster process is told by the command that starts it, and where it keeps its history."""

import os
from pathlib import Path

from truecast.errors import InputError
from truecast.settings.running import DEFAULT_WAREHOUSE
from truecast.warehouse.files import replacing
from truecast.warehouse.folder import Warehouse

WORKSPACE = Path(__file__).with_name("workspace.yaml")
# Environment variables.
WAREHOUSE = "TRUECAST_WAREHOUSE"
SCHEDULE = "TRUECAST_SCHEDULE"
WATCH = "TRUECAST_WATCH"


def move_into(warehouse: Warehouse) -> None:
    """Make it Dagster's home. Sharing one is how the UI shows the command line's runs."""
    warehouse.create()
    settings = warehouse.dagster / "dagster.yaml"
    if not settings.exists():
        with replacing(settings) as draft:
            draft.write_bytes(Path(__file__).with_name(settings.name).read_bytes())
    os.environ["DAGSTER_HOME"] = str(warehouse.dagster)


def served_warehouse() -> Warehouse:
    """The one that the UI, the schedule and the sensors look after."""
    return Warehouse(os.environ.get(WAREHOUSE, DEFAULT_WAREHOUSE))


def valid_cron(text: str) -> str:
    import dagster as dg

    try:
        dg.ScheduleDefinition(job_name="any", cron_schedule=text)
    except dg.DagsterInvalidDefinitionError:
        raise InputError(f"{text!r} is not a cron schedule, such as '0 6 1 * *'.") from None
    return text
