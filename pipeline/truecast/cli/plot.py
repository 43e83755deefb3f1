"""`truecast plot`: one series, with its forecast, backtests and residuals."""

import re
from pathlib import Path

from truecast.cli.output import PAGES, deliver_page, suffix_of
from truecast.report import pages
from truecast.report.dossier import Dossier
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results

_LONGEST_NAME = 60


def plot(folder: str, unique_id: str, out: Path | None) -> None:
    warehouse = Warehouse(folder)
    is_picture = out and suffix_of(out, (*PAGES, ".svg")) == ".svg"
    with warehouse.read() as connection:
        dossier = Dossier.of(Results(connection), unique_id)
        text = pages.picture(dossier.charts()) if is_picture else pages.series_page(dossier)
    name = re.sub(r"[^\w-]+", "_", unique_id)[:_LONGEST_NAME]
    deliver_page(text, out, warehouse.root / "plots" / f"{name}.html")
