"""Which series each group holds. Groupings may be nested or crossed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.wording import listed, quoted
from truecast.ingest.cells.text import as_text

EVERYTHING, EACH_SERIES = "all", "unique_id"


@dataclass(frozen=True)
class Groups:
    """The groups of one grouping follow each other, by name."""

    groupings: np.ndarray
    names: np.ndarray
    codes: dict[str, np.ndarray]  # by grouping, the group of each series
    members: csr_array  # the summing matrix, by group and series

    @classmethod
    def of(cls, panel: Panel, total_by: list[str]) -> Self:
        names: list[str] = []
        groupings, codes = [], {}
        for grouping, labels in _labels(panel, total_by).items():
            own, distinct = pd.factorize(labels, sort=True)
            codes[grouping] = len(names) + own
            groupings += [grouping] * len(distinct)
            names += list(distinct)
        members = _summing(np.array([*codes.values()], int), len(names), len(panel))
        return cls(np.array(groupings, object), np.array(names, object), codes, members)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def is_top(self) -> np.ndarray:
        """Whether each group is of the coarsest grouping."""
        return self.groupings == pd.Series(self.groupings).value_counts().idxmin()

    def holding(self, rows: np.ndarray) -> tuple[np.ndarray, csr_array]:
        """The groups of these series, and that part of the summing matrix."""
        groups, codes = np.unique([each[rows] for each in self.codes.values()], return_inverse=True)
        return groups, _summing(codes, len(groups), len(rows))


def _summing(codes: np.ndarray, groups: int, series: int) -> csr_array:
    places = codes.ravel(), np.arange(codes.size) % series
    return csr_array((np.ones(codes.size), places), (groups, series))


def _labels(panel: Panel, total_by: list[str]) -> dict[str, pd.Series]:
    columns = {EVERYTHING: np.full(len(panel), EVERYTHING)} | panel.labels
    columns |= panel.keys | panel.static
    spellings, labels = {name.casefold(): name for name in columns}, {}
    for asked in total_by:
        parts = [asked] if asked.casefold() in spellings else asked.split("+")
        if not all(names := [spellings.get(part.strip().casefold(), "") for part in parts]):
            raise InputError(
                f"--total-by takes {listed(list(columns), 20)} or another column that has one "
                f"value for each series, not {quoted(asked)}."
            )
        first, *rest = (as_text(pa.array(columns[name])).to_pandas() for name in names)
        labels["+".join(names)] = first.str.cat(rest, "/") if rest else first
    return {name: each for name, each in labels.items() if name != EACH_SERIES}
