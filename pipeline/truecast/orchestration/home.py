"""What a Dagster process is told by the command that starts it, and where it keeps its history."""

import hashlib
import json
import os
import re
import unicodedata
from pathlib import Path

from truecast.core.errors import InputError
from truecast.core.files import atomically, load_pickle, replacing, save_pickle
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
WAREHOUSES = "TRUECAST_WAREHOUSES"  # as JSON, by name
SCHEDULE = "TRUECAST_SCHEDULE"
WATCH = "TRUECAST_WATCH"
WORKING_FOLDER = "TRUECAST_WORKING_FOLDER"  # where the user is. Dagster starts elsewhere


def seat(warehouses: list[Warehouse]) -> dict[str, Warehouse]:
    """Name those that one UI will serve, and have their later runs keep their history there."""
    names = _names(warehouses) if len(warehouses) > 1 else [""]
    shared = warehouses[0].dagster / "shared"
    for name, warehouse in zip(names, warehouses, strict=True):
        warehouse.create()
        if name:
            shared.mkdir(parents=True, exist_ok=True)
            save_pickle(warehouse.seat, (warehouse.root, name, shared))
        else:
            warehouse.seat.unlink(missing_ok=True)
    return dict(zip(names, warehouses, strict=True))


def seat_of(warehouse: Warehouse) -> tuple[str, Path]:
    """Its name in the UI that served it last, and that UI's home. A copy of it has its own."""
    root, name, home = load_pickle(warehouse.seat) or (None, "", Path())
    return (name, home) if root == warehouse.root and home.is_dir() else ("", warehouse.dagster)


def _names(warehouses: list[Warehouse]) -> list[str]:
    """By their folders, or by the folders above, as for `sales/warehouse` and `web/warehouse`."""
    for part in (-1, -2):
        words = [each.root.parts[part] for each in warehouses]
        plain = [
            unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode() for word in words
        ]
        names = [re.sub(r"^(?![a-zA-Z])", "data_", re.sub(r"\W+", "_", word)) for word in plain]
        if len(set(names)) == len(names):
            return names
    raise InputError("The UI names each warehouse by its folder, so give those different names.")


def move_into(warehouse: Warehouse) -> Path:
    """Make its home Dagster's. Sharing one is how the UI shows the command line's runs."""
    warehouse.create()
    _, home = seat_of(warehouse)
    if not (settings := home / "dagster.yaml").exists():
        with replacing(settings) as draft:
            draft.write_bytes(Path(__file__).with_name(settings.name).read_bytes())
    os.environ["DAGSTER_HOME"] = str(_plainly_named(home))
    return home


def _plainly_named(folder: Path) -> Path:
    """Dagster reads its home as a glob and as a URL, and would miss its settings in `data [2]`."""
    if not set(str(folder)) & set("[]*%#"):
        return folder
    alias = writable_cache() / "homes" / hashlib.sha256(bytes(folder)).hexdigest()[:16]
    with atomically(alias) as draft:
        draft.symlink_to(folder)
    return alias


def served() -> dict[str, Warehouse]:
    """Those that the UI, the schedules and the sensors look after, by name."""
    folders = json.loads(os.environ.get(WAREHOUSES, "{}"))
    folders = folders or {"": os.environ.get(WAREHOUSE, DEFAULT_WAREHOUSE)}
    return {name: Warehouse(folder) for name, folder in folders.items()}


def forget_switches(names: list[str]) -> None:
    """A schedule or sensor that was switched off in the UI would otherwise stay off."""
    import dagster as dg

    with dg.DagsterInstance.get() as instance:
        for state in instance.all_instigator_state():
            if state.instigator_name.endswith(tuple(names)) and not state.is_running:
                instance.delete_instigator_state(state.instigator_origin_id, state.selector_id)


def valid_cron(text: str) -> str:
    import dagster as dg

    try:
        dg.ScheduleDefinition(job_name="any", cron_schedule=text)
    except dg.DagsterInvalidDefinitionError:
        raise InputError(f"{text!r} is not a cron schedule, such as '0 6 1 * *'.") from None
    return text
