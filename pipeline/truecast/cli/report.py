"""`truecast report`: the page of the published results."""

from pathlib import Path

from truecast.cli.output import PAGES, deliver_page, suffix_of
from truecast.report import pages
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results


def report(folder: str, out: Path | None) -> None:
    warehouse = Warehouse(folder)
    if out:
        suffix_of(out, PAGES)
    with warehouse.read() as connection:
        page = pages.report(Results(connection))
    deliver_page(page, out, warehouse.report)
