"""`truecast report`: the page of the published results."""

import sys
import webbrowser
from contextlib import suppress
from pathlib import Path

from truecast.cli.output import PAGES, deliver_page, suffix_of
from truecast.core.errors import InputError
from truecast.core.serving import HOST, taking
from truecast.report import pages
from truecast.report.server import ReportServer
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results


def report(folder: str, out: Path | None, serve: bool, port: int) -> None:
    warehouse = Warehouse(folder)
    if serve and out:
        raise InputError("--serve writes no file. Leave out --out.")
    if serve:
        _serve(warehouse, port)
        return
    if out:
        suffix_of(out, PAGES)
    with warehouse.read() as connection:
        page = pages.report(Results(connection))
    deliver_page(page, out, warehouse.report)


def _serve(warehouse: Warehouse, port: int) -> None:
    warehouse.read().close()
    with taking(port):
        server = ReportServer(warehouse, port)
    with server, suppress(KeyboardInterrupt):
        address = f"http://{HOST}:{server.server_port}"
        print(f"The report is at {address}. Press Ctrl-C to stop serving it.", flush=True)
        if sys.stdout.isatty():
            webbrowser.open(address)
        server.serve_forever()
