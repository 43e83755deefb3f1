"""`truecast plot`: one series, with its forecast, backtests and residuals."""

import hashlib
import re
import unicodedata
from pathlib import Path

from truecast.charts.picture import Picture
from truecast.cli.output import PAGES, deliver_page, suffix_of
from truecast.report import pages
from truecast.report.series_details import SeriesDetails
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results

_PLAIN = re.compile(r"[\w-]{1,60}")
_KEPT, _DIGITS = 50, 16  # of an id and of its hash, which fit 255 bytes in any script


def plot(folder: str, unique_id: str, out: Path | None) -> None:
    warehouse = Warehouse(folder)
    is_picture = out and suffix_of(out, (*PAGES, ".svg")) == ".svg"
    with warehouse.read() as connection:
        results = Results(connection)
        details = SeriesDetails.of(results, unique_id)
        text = Picture(details.charts()).svg if is_picture else pages.series_page(details)
        name = _file_name(unique_id, results)
    deliver_page(text, out, warehouse.root / "plots" / f"{name}.html")


def _file_name(unique_id: str, results: Results) -> str:
    """The id where that is a safe name of its own, and else its start and its hash."""
    if _PLAIN.fullmatch(unique_id) and not _has_twin(unique_id, results):
        return unique_id
    start = re.sub(r"[^\w-]+", "_", unique_id)[:_KEPT]
    return f"{start}.{hashlib.sha256(unique_id.encode()).hexdigest()[:_DIGITS]}"


def _has_twin(unique_id: str, results: Results) -> bool:
    """Whether it must give way to an id that a case-insensitive file system takes for the same."""
    if (folded := _folded(unique_id)) == unique_id:
        return False
    others = results.table("select unique_id from series where unique_id != ?", unique_id)
    return folded in map(_folded, others["unique_id"].to_pylist())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
