"""What `truecast.run` returns."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import pandas as pd

from truecast.charts.picture import Picture
from truecast.core.database import users_query
from truecast.core.errors import InputError
from truecast.planning.whatif import WhatIf
from truecast.report import pages
from truecast.report.series_details import SeriesDetails
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results
from truecast.warehouse.whatif import what_if

_FRAME = '<iframe sandbox="allow-scripts" srcdoc="{}" width="100%" height="800"></iframe>'


class RunResults:
    """A run's tables, each an attribute such as `forecasts`. A notebook shows its report."""

    def __init__(self, warehouse: Warehouse, run_id: str) -> None:
        self.run_id, self.warehouse, self._warehouse = run_id, warehouse.root, warehouse
        with self._open() as results:
            self.tables = results.tables()

    def sql(self, query: str, *parameters: Any) -> pd.DataFrame:
        """Read-only. Each `?` in the query takes one of the `parameters`."""
        with self._open() as results:
            return _frame(results, query, *parameters)

    def plot(self, unique_id: Any) -> Picture:
        """One series' forecast, backtests and residuals."""
        with self._open() as results:
            return Picture(SeriesDetails.of(results, str(unique_id)).charts())

    def whatif(self, plan: Any) -> WhatIf:
        """The forecasts and totals under other known covariates, from a frame or a file."""
        with self._open():
            found = what_if(self._warehouse, plan)
        for note in found.notes:
            warnings.warn(note, stacklevel=2)
        return found

    def fallback_notes(self) -> list[str]:
        with self._open() as results:
            return results.fallback_notes()

    def __getitem__(self, table: str) -> pd.DataFrame:
        with self._open() as results:
            results.require(table)
            return _frame(results, f"from {table}")

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"The results have no table or attribute {name!r}.")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return f"<The results of run {self.run_id}, in {self.warehouse}>"

    def _repr_html_(self) -> str:
        with self._open() as results:
            # Its links to its own sections would otherwise load the notebook in the frame.
            page = pages.report(results).replace("<head>", '<head><base href="about:srcdoc">', 1)
            return _FRAME.format(escape(page))

    @contextmanager
    def _open(self) -> Iterator[Results]:
        """Only for a moment, as an open connection would keep a user's own client out."""
        with self._warehouse.read() as connection:
            results = Results(connection)
            if results.run is None or results.run.run_id != self.run_id:
                raise InputError(
                    f"A later run has replaced these results in {self.warehouse}. To compare "
                    "two runs, give each a warehouse of its own."
                )
            yield results


def _frame(results: Results, query: str, *parameters: Any) -> pd.DataFrame:
    with users_query():
        table = results.batches(query, *parameters).read_all()
    return table.to_pandas(maps_as_pydicts="strict")
