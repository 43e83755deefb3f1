"""The report and every series' page, on this machine alone. It only ever reads the warehouse."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock
from typing import Any
from urllib.parse import parse_qs, urlsplit

from truecast.core.errors import InputError
from truecast.core.serving import HOST
from truecast.report import pages
from truecast.report.series_details import SeriesDetails
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results


class ReportServer(ThreadingHTTPServer):
    def __init__(self, warehouse: Warehouse, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.warehouse, self._lock = warehouse, Lock()
        self._report: tuple[object, str] = None, ""

    def page(self, path: str, query: dict[str, list[str]]) -> tuple[HTTPStatus, str]:
        """The file is open only meanwhile, so each new run shows, and no client is kept out."""
        text = query.get("id", query.get("q", [""]))[0]
        with self._lock, self.warehouse.read() as connection:
            results = Results(connection)
            if path == "/":
                if self._report[0] != (build := self.warehouse.published):
                    self._report = build, pages.report(results, served=True)
                return HTTPStatus.OK, self._report[1]
            if found := results.first("from series where unique_id = ?", text):
                return HTTPStatus.OK, pages.series_page(SeriesDetails(results, found), served=True)
            status = HTTPStatus.OK if path == "/search" else HTTPStatus.NOT_FOUND
            return status, pages.search_page(results, text)


class _Handler(BaseHTTPRequestHandler):
    server: ReportServer

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        # Another site's page could reach this port by a name of its own that it points here.
        if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        if url.path not in ("/", "/series", "/search"):
            return self.send_error(HTTPStatus.NOT_FOUND)
        try:
            status, page = self.server.page(url.path, parse_qs(url.query))
        except InputError as error:
            return self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, explain=str(error))
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body := page.encode())))
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, *_: Any, **__: Any) -> None:
        pass
