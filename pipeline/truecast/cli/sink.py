"""`truecast sink`: the published tables to a sink, with no new forecast."""

from truecast.core.errors import InputError
from truecast.core.settings import Settings, anchored
from truecast.runner.lock import locked
from truecast.runner.request import last_settings
from truecast.warehouse import sinks
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results
from truecast.warehouse.sinks.shipment import Shipment


def sink(folder: str, urls: list[str], tables: str | None) -> None:
    with (warehouse := Warehouse(folder)).read() as connection:
        names = [name.strip() for name in tables.split(",")] if tables else []
        Shipment(warehouse, Results(connection), names)  # a mistake here is no failure of a sink
    given = last_settings(warehouse) | (anchored({"sink": urls}) if urls else {})
    if not given.get("sink"):
        raise InputError("The published run has no sink. Give one: truecast sink URL.")
    settings = Settings.of(given | ({"sink_tables": names} if names else {}))
    sinks.require_drivers(settings.sink)
    with locked(warehouse, "sink", has_ended=lambda _: False):
        print(*sinks.write(warehouse, settings.sink, settings.sink_tables), sep="\n")
