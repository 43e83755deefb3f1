"""What a Dagster process is told by the command that starts it, and where it keeps its history."""

import hashlib
import os
from pathlib import Path

from truecast.core.errors import InputError
from truecast.core.files import atomically, replacing
from truecast.core.settings.running import DEFAULT_WAREHOUSE
from truecast.core.user_cache import writable_cache
from truecast.warehouse.folder import Warehouse

WORKSPACE = Path(__file__).with_name("workspace.yaml")
HOW_TO_RUN = (
    "To forecast your own file, Shift-click the Materialize button and set `file`. "
    "A plain click repeats the last run, or runs the demo."
)
# Environment variables.
PORT = "TRUECAST_PORT"
WAREHOUSE = "TRUECAST_WAREHOUSE"
SCHEDULE = "TRUECAST_SCHEDULE"
WATCH = "TRUECAST_WATCH"
WORKING_FOLDER = "TRUECAST_WORKING_FOLDER"  # where the user is. Dagster starts elsewhere


def move_into(warehouse: Warehouse) -> None:
    """Make it Dagster's home. Sharing one is how the UI shows the command line's runs."""
    warehouse.create()
    settings = warehouse.dagster / "dagster.yaml"
    if not settings.exists():
        with replacing(settings) as draft:
            draft.write_bytes(Path(__file__).with_name(settings.name).read_bytes())
    os.environ["DAGSTER_HOME"] = str(_plainly_named(warehouse.dagster))


def _plainly_named(folder: Path) -> Path:
    """Dagster reads its home as a glob and as a URL, and would miss its settings in `data [2]`."""
    if not set(str(folder)) & set("[]*%#"):
        return folder
    alias = writable_cache() / "homes" / hashlib.sha256(bytes(folder)).hexdigest()[:16]
    with atomically(alias) as draft:
        draft.symlink_to(folder)
    return alias


def served_warehouse() -> Warehouse:
    """The one that the UI, the schedule and the sensors look after."""
    return Warehouse(os.environ.get(WAREHOUSE, DEFAULT_WAREHOUSE))


def forget_switches(names: list[str]) -> None:
    """A schedule or sensor that was switched off in the UI would otherwise stay off."""
    import dagster as dg

    with dg.DagsterInstance.get() as instance:
        for state in instance.all_instigator_state():
            if state.instigator_name in names and not state.is_running:
                instance.delete_instigator_state(state.instigator_origin_id, state.selector_id)


def valid_cron(text: str) -> str:
    import dagster as dg

    try:
        dg.ScheduleDefinition(job_name="any", cron_schedule=text)
    except dg.DagsterInvalidDefinitionError:
        raise InputError(f"{text!r} is not a cron schedule, such as '0 6 1 * *'.") from None
    return text
