"""Any layout as one long list of series, date and value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from truecast.core.wording import quoted
from truecast.ingest.cells.dates import Dates
from truecast.ingest.cells.text import as_text
from truecast.ingest.table import Table

DROPPED = -1
_BLOCK = 1 << 16


@dataclass
class Observations:
    """The value columns end to end, so that cell `i` comes from row `i % len(table)`."""

    series: np.ndarray  # a position in `ids`, or DROPPED
    date: np.ndarray  # a position in `dates`
    y: np.ndarray
    ids: np.ndarray  # sorted
    keys: dict[str, np.ndarray]
    dates: Dates
    written: pa.Array  # each of `dates` as the table has it
    table: Table
    shared: np.ndarray  # the rows with a date but no id or value, whose covariates hold for all

    def blocks(self) -> Iterator[slice]:
        """Work on all cells goes block by block, to keep its temporary arrays small."""
        return (slice(first, first + _BLOCK) for first in range(0, len(self.y), _BLOCK))

    def dates_in_use(self, with_a_value: bool = False) -> np.ndarray:
        used = np.zeros(len(self.written), bool)
        used[self.date[self.shared]] = not with_a_value
        for block in self.blocks():
            kept = self.series[block] != DROPPED
            if with_a_value:
                kept &= ~np.isnan(self.y[block])
            used[self.date[block] if kept.all() else self.date[block][kept]] = True
        return used

    def on(self, chosen: np.ndarray) -> np.ndarray:
        """The cells on the chosen dates."""
        cells = np.flatnonzero(chosen[self.date]) if chosen.any() else np.empty(0, int)
        return cells[self.series[cells] != DROPPED]

    def drop(self, cells: np.ndarray) -> np.ndarray:
        """Leave cells out, and give one of them for each row that loses a value."""
        self.series[cells] = DROPPED
        cells = cells[~np.isnan(self.y[cells])]
        return cells[np.unique(cells % len(self.table), return_index=True)[1]]

    def example(self, cell: int) -> dict[str, str]:
        series = self.series[cell]
        return {
            "row": self.table.where(cell % len(self.table)),
            **({} if series == DROPPED else {"series": quoted(self.ids[series])}),
            "date": quoted(as_text(self.written.slice(self.date[cell], 1))[0]),
            "value": f"{self.y[cell]:.15g}",
        }
