"""Copies of the published tables, in a database or an object store."""

from truecast.core import progress
from truecast.core.errors import SinkError, cause_of
from truecast.core.urls import Url, is_database
from truecast.core.wording import counted
from truecast.remote.databases import driver_for
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results
from truecast.warehouse.sinks.database import write_tables
from truecast.warehouse.sinks.files import write_files
from truecast.warehouse.sinks.shipment import Shipment


def require_drivers(sinks: list[str]) -> None:
    for sink in filter(is_database, sinks):
        driver_for(Url.of(sink))


def write(warehouse: Warehouse, sinks: list[str], tables: list[str]) -> list[str]:
    """Says what each got. One that fails does not keep the others from being written."""
    written, problems = [], []
    for sink in progress.in_turn(sinks):
        try:
            with warehouse.read() as connection:
                shipment = Shipment(warehouse, Results(connection), tables)
                names = (write_tables if is_database(sink) else write_files)(sink, shipment)
                counts = (f"{counted(shipment.count(name), 'row')} of {name}" for name in names)
                written.append(f"Wrote {', '.join(counts)} to {sink}")
        except Exception as error:
            problems.append(cause_of(error, warehouse.root))
    if problems:
        raise SinkError(
            f"The results are published, but a sink lacks them. {' '.join(problems)} "
            "Once that is settled, run `truecast sink` or materialize the asset sinks."
        )
    return written
