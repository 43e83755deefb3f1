"""The columns that go with the values: one cell for each series, or one for each period."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.panel import Ragged, ranges
from truecast.core.wording import listed, quoted
from truecast.ingest import limits
from truecast.ingest.cells.numbers import MISSING, NumberFormat
from truecast.ingest.cells.text import Labels, matches
from truecast.ingest.grid import NOWHERE, Grid
from truecast.ingest.observations import DROPPED, Observations
from truecast.ingest.reading import Report
from truecast.ingest.sources.source import has_any
from truecast.ingest.timing.timeline import Timeline

YES, NO = "true|yes|y|t|x|wahr|ja|vrai|oui", "false|no|n|f|falsch|nein|faux|non"


def as_static(labels: np.ndarray, form: NumberFormat) -> np.ndarray:
    """Numbers if all are, with the median for a blank, and otherwise text."""
    numbers = form.read(pa.array(labels, pa.string()))
    is_code = any(len(text) > 1 and text[0] == "0" and text.isdigit() for text in set(labels))
    if is_code or np.isinf(numbers).any() or np.isnan(numbers).all():
        return labels
    return np.where(np.isnan(numbers), np.nanmedian(numbers), numbers)


@dataclass(frozen=True)
class Covariates:
    seen: Observations
    timeline: Timeline
    grid: Grid
    report: Report

    def label(self, name: str) -> np.ndarray:
        """Each series' one cell in this column, or "" where it has none."""
        seen, column = self.seen, self.seen.table.labels[name].tidied()
        codes = self._by_cell(column.codes)
        cells = np.flatnonzero((seen.series != DROPPED) & ~matches(column.distinct, "")[codes])
        chosen = np.full(len(seen.ids) + 1, -1)
        chosen[seen.series[cells]] = codes[cells]
        texts = np.append(column.distinct.to_numpy(zero_copy_only=False), "")
        for cell in cells[chosen[seen.series[cells]] != codes[cells]][:1]:
            series = seen.series[cell]
            raise InputError(
                f"The column {quoted(name)} must hold one value for each series, but "
                f"{quoted(seen.ids[series])} has both {quoted(texts[codes[cell]])} and "
                f"{quoted(texts[chosen[series]])}. A covariate that changes is --past or --known."
            )
        return texts[chosen[self.grid.present]]

    def past(self, names: list[str]) -> dict[str, Ragged]:
        """A gap takes the latest value before it, and zero if there is none: never a later one."""
        columns = {}
        for name, values in self._numeric(names):
            filled = self._placed(values, self.grid).carried()
            columns[name] = filled.with_values(np.nan_to_num(filled.values))
        return columns

    def known(self, names: list[str]) -> dict[str, Ragged]:
        """As far ahead as they are given. Being known ahead, a first value also fills backward."""
        columns = {}
        for name, values in self._numeric(names):
            ends = Grid.around(self.seen, self.timeline, self._by_cell(values)).ends
            shared = self._shared(values).index.to_numpy()
            grid = self.grid.until(np.maximum(ends, shared.max()) if len(shared) else ends)
            filled = self._placed(values, grid).carried()
            backward = Ragged(filled.values[::-1], grid.size - filled.offsets[::-1]).carried()
            columns[name] = filled.with_values(np.nan_to_num(backward.values[::-1]))
        return columns

    def stockouts(self, name: str, y: np.ndarray) -> Ragged:
        """The sales in each period that the column marks. A marked blank is no sale."""
        columns = dict(self._numeric([name]))
        if len(columns) > 1:
            raise InputError(
                f"The column {quoted(name)} must mark stock-outs with 1, yes or one other word, "
                f"and it holds {listed([flag.partition('=')[2] for flag in columns], 4)}."
            )
        (values,), sales = columns.values(), self.grid.ragged(y)
        marks = np.where(self._by_cell(values) > 0, 0, np.nan)
        latest = self.timeline.periods[self.seen.date[np.isfinite(self.seen.y)]].max()
        grid = self.grid.until(Grid.around(self.seen, self.timeline, marks).ends.clip(max=latest))
        flags = self._placed(values, grid)
        rows = flags.spread(np.arange(len(flags)))
        sold = np.nan_to_num(sales.at(rows, ranges(0 * flags.lengths, flags.lengths)))
        return flags.with_values(np.where(flags.values > 0, sold, np.nan))

    def _numeric(self, names: list[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Each column by row. One that only ever marks dates has zeros for its blanks."""
        table = self.seen.table
        for name in names:
            if name in table.numbers:
                columns = {name: table.values[table.numbers.index(name)]}
            else:
                columns = self._flags(name, table.labels[name].tidied())
            for flag, values in columns.items():
                only_marks = np.nansum(values) > 0 and (np.nan_to_num(values, nan=1) == 1).all()
                self.report.judged[f"whether {quoted(flag)} only marks dates"] = bool(only_marks)
                values = np.nan_to_num(values) if only_marks else values
                is_silent = self._by_part(lambda p, n=name: p.precedence and not has_any(p, [n]))
                yield flag, np.where(is_silent, np.nan, values) if is_silent.any() else values

    def _flags(self, name: str, column: Labels) -> dict[str, np.ndarray]:
        """Yes and no as 1 and 0, and other text as such a column for each category."""
        yes = matches(column.distinct, YES)
        blank = matches(column.distinct, MISSING) & ~yes
        if (blank | yes | matches(column.distinct, NO)).all():
            return {name: np.where(blank, np.nan, yes)[column.codes]}
        what = f"The covariate {quoted(name)} has {{}} categories"
        limits.refuse_past(limits.MAX_CATEGORIES, (~blank).sum(), what, "Group them into fewer.")
        # Where the history has blanks too, as names of holidays do, a blank is none of them.
        is_none = blank[column.codes[~np.isnan(self.seen.table.values[0])]].any()
        self.report.judged[f"what a blank means in {quoted(name)}"] = bool(is_none)
        rest = np.where(blank & ~is_none, np.nan, 0)[column.codes]
        kinds = sorted((column.distinct[code].as_py(), code) for code in np.flatnonzero(~blank))
        return {f"{name}={kind}": rest + (column.codes == code) for kind, code in kinds}

    def _by_part(self, trait: Callable[..., int]) -> np.ndarray:
        """By row."""
        parts = self.seen.table.parts
        lengths = np.diff([*parts, len(self.seen.table)])
        return np.array([*map(trait, parts.values())], np.int8).repeat(lengths)

    def _by_cell(self, by_row: np.ndarray) -> np.ndarray:
        return np.tile(by_row, len(self.seen.y) // len(by_row))

    def _shared(self, values: np.ndarray) -> pd.Series:
        """By period, what the rows without an id give for every series."""
        rows = self.seen.shared[~np.isnat(self.timeline.clock[self.seen.date[self.seen.shared]])]
        periods = self.timeline.periods[self.seen.date[rows]]
        return pd.Series(values[rows]).groupby(periods).mean().dropna()

    def _placed(self, values: np.ndarray, grid: Grid) -> Ragged:
        """Each period's value, from the parts with the highest precedence that give one."""
        precedences = self._by_part(lambda part: part.precedence)
        placed = np.full(grid.size, np.nan)
        for precedence in range(precedences.max() + 1):
            means = self._means(np.where(precedences == precedence, values, np.nan), grid)
            placed = np.where(np.isnan(means), placed, means)
        return grid.ragged(placed)

    def _means(self, values: np.ndarray, grid: Grid) -> np.ndarray:
        slots, by_cell = grid.slots(self.seen, self.timeline), self._by_cell(values)
        given = (slots != NOWHERE) & ~np.isnan(by_cell)
        sums, counts = (np.bincount(slots[given], x, grid.size) for x in (by_cell[given], None))
        placed = sums / np.where(counts, counts, np.nan)
        if len(shared := self._shared(values)):
            common = shared.reindex(ranges(grid.starts, grid.lengths)).to_numpy()
            placed = np.where(np.isnan(placed), common, placed)
        return placed
