"""A block of the published forecast's rows at one cutoff, before and after it is reconciled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.panel import Panel, Ragged
from truecast.engine.rows import last_rows
from truecast.hierarchy.sums import Sums, sd_of
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.bounds import Bounds
from truecast.prepare.profile import are_whole
from truecast.tables import QUANTILES

# Of the mean's move. The rest is put down to the tails, which the quantiles leave out.
QUANTILE_SHARE = 0.5
_NUMBERS = [*QUANTILES, "mean"]


@dataclass(frozen=True)
class Block:
    table: pa.Table
    panel: Panel  # the whole of it
    cutoff: int
    rows: np.ndarray  # in the panel, of the series that have not stopped
    origins: np.ndarray  # the cutoff, or later for a series that runs on past the others
    places: np.ndarray  # in the table, by series and step from its origin
    numbers: np.ndarray  # by place

    @classmethod
    def of(cls, table: pa.Table, panel: Panel, ids: pd.Index, cutoff: int, horizon: int) -> Self:
        """`ids` are the panel's. A late series has more steps than the horizon."""
        steps, lasts = table["step"].to_numpy(), last_rows(table)
        rows = ids.get_indexer(table["unique_id"].take(lasts).to_numpy())
        ends = panel.ends[rows] if cutoff == panel.common_end else cutoff
        origins = ends + steps[lasts] - horizon
        rows, origins, lasts = (x[origins >= cutoff] for x in (rows, origins, lasts))
        numbers = np.array([table[name].to_numpy() for name in _NUMBERS]).T
        places = lasts[:, None] + np.arange(1 - horizon, 1)
        return cls(table, panel, cutoff, rows, origins, places, numbers)

    @cached_property
    def forecast(self) -> Forecast:
        return QuantileForecast.of(self.numbers[self.places])

    @cached_property
    def history(self) -> Ragged:
        panel, rows = self.panel, self.rows
        lengths = np.minimum(self.origins, panel.ends[rows]) + 1 - panel.starts[rows]
        return panel.y.cut(rows, 0, lengths)

    @cached_property
    def is_count(self) -> np.ndarray:
        quantiles = self.forecast.quantiles
        return are_whole(self.history) & (quantiles == np.floor(quantiles)).all(axis=(1, 2))

    @cached_property
    def sums(self) -> Sums:
        """Each series' steps from its own origin."""
        actuals = self.panel.after(self.rows, self.origins, self.places.shape[1])
        return Sums.of(self.forecast, actuals, self.is_count)

    @property
    def from_cutoff(self) -> Forecast:
        """A series that runs on past the others has its actuals first, and then its forecast."""
        if not (ahead := self.origins - self.cutoff).any():
            return self.forecast
        steps = (np.arange(self.places.shape[1]) - ahead[:, None]).clip(0)
        known = self.panel.after(self.rows, self.cutoff, steps.shape[1])[..., None]
        numbers = self.numbers[np.take_along_axis(self.places, steps, axis=1)]
        return QuantileForecast.of(np.where(np.isnan(known), numbers, known))

    def with_means(self, means: np.ndarray, bounds: Bounds) -> Self:
        """Its counts stay whole, its closed periods zero, and all within their bounds."""
        before, numbers = self.forecast, self.numbers.copy()
        means = np.where((self.origins == self.cutoff)[:, None], means, before.mean)
        both = np.dstack([moved(before, means, self.is_count), means])
        bounds.hold(both, self.history)
        is_moved = means != before.mean
        numbers[self.places[is_moved]] = both[is_moved]
        columns = dict(zip(self.table.column_names, self.table.columns, strict=True))
        table = pa.table(columns | dict(zip(_NUMBERS, numbers.T, strict=True)))
        return replace(self, table=table, numbers=numbers)


class Moments(NamedTuple):
    """All that reconciliation needs of a block, by series and step from the cutoff."""

    rows: np.ndarray
    means: np.ndarray
    sds: np.ndarray  # 0 where the mean is to stay
    is_signed: np.ndarray

    @classmethod
    def of(cls, block: Block) -> Moments:
        forecast, may_move = block.from_cutoff, block.origins == block.cutoff
        sds = sd_of(forecast, block.is_count) * may_move[:, None]
        return cls(block.rows, forecast.mean.copy(), sds, forecast.quantiles[..., 0] < 0)


def moved(forecast: Forecast, means: np.ndarray, is_count: np.ndarray) -> np.ndarray:
    """Its quantiles, given these new means. Where none is negative, they move in proportion."""
    quantiles, moves = forecast.quantiles, QUANTILE_SHARE * (means - forecast.mean)
    is_signed = quantiles[..., 0] < 0
    gains = (moves / np.where(is_signed | (forecast.mean <= 0), np.inf, forecast.mean)).clip(-1, 1)
    quantiles = quantiles * (1 + gains[..., None]) + (moves * is_signed)[..., None]
    quantiles[is_count] = np.rint(quantiles[is_count])
    return quantiles
