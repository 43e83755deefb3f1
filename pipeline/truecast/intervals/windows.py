"""Whole forecasts from earlier origins, which show how errors go together."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from truecast.intervals.base import Uncalibrated
from truecast.tables import LEVELS


@dataclass(frozen=True)
class Windows:
    """A row for each series and origin, and a column for each step.

    A step without an outcome holds zeros, as a closed period does.
    """

    series: np.ndarray  # the hash of the id
    origins: np.ndarray
    quantiles: np.ndarray
    means: np.ndarray
    actuals: np.ndarray

    @classmethod
    def of(cls, rows: Uncalibrated, means: np.ndarray, horizon: int) -> Self:
        windows = pd.factorize(rows.series + rows.origins.astype(np.uint64))[0]
        firsts = np.unique(windows, return_index=True)[1]
        values = np.zeros((len(firsts), horizon, len(LEVELS) + 2))
        values[windows, rows.steps - 1] = np.column_stack([rows.quantiles, means, rows.actuals])
        labels = rows.series[firsts], rows.origins[firsts]
        return cls(*labels, values[..., :-2], values[..., -2], values[..., -1])

    @property
    def is_count(self) -> np.ndarray:
        """Whether all the outcomes of each window's series are whole."""
        return ~np.isin(self.series, self.series[(self.actuals % 1 > 0).any(axis=1)])
