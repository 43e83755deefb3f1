"""A history as the dataset that neuralforecast reads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from neuralforecast.tsdataset import TimeSeriesDataset

from truecast.core.panel import offsets_of
from truecast.models.per_series import Series
from truecast.models.regressors.seasonal import standardised, waves
from truecast.prepare.history import History
from truecast.prepare.seasonality import seasonal_pattern

MOST_CATEGORIES = 12  # of a static covariate: the commonest each get a flag
CYCLES = 4  # the latest ones, which show the season as it is now
SEASON = ("season (cosine)", "season (sine)")


@dataclass(frozen=True)
class Static:
    """One static input: a flag for a category, or else a standardised number."""

    name: str
    category: str | None = None
    mean: float = 0.0
    sd: float = 1.0

    @classmethod
    def inputs_for(cls, name: str, column: np.ndarray) -> list[Static]:
        if column.dtype.kind in "fiu":
            return [cls(name, mean=column.mean(), sd=column.std() or 1.0)]
        commonest = pd.Series(column).value_counts().index[:MOST_CATEGORIES]
        return [cls(name, category) for category in commonest]

    def of(self, history: History) -> np.ndarray:
        column = history.panel.static[self.name]
        return (column - self.mean) / self.sd if self.category is None else column == self.category


@dataclass(frozen=True)
class Inputs:
    """What a network was trained on, so that every later history is laid out alike."""

    lookback: int
    known: list[str]
    past: list[str]
    static: list[Static]
    is_adjusted: bool  # for the season

    @classmethod
    def of(
        cls, sample: History, lookback: int, kinds: tuple[str, ...], is_adjusted: bool
    ) -> Inputs:
        panel, seasonal = sample.panel, SEASON if sample.season > 2 else ()
        static = [each for item in panel.static.items() for each in Static.inputs_for(*item)]
        return cls(
            lookback,
            [*panel.known, *seasonal] if "known" in kinds else [],
            list(panel.past) if "past" in kinds else [],
            static if "static" in kinds else [],
            is_adjusted,
        )

    def target(self, history: History, row: int) -> tuple[np.ndarray, np.ndarray]:
        """What the network sees of a series, and what to add to its forecast."""
        y, season = history.working[row], history.season if self.is_adjusted else 1
        recent = y[-CYCLES * season :]
        phases = np.arange(len(recent) - len(y), len(recent) + history.horizon) % season
        pattern = seasonal_pattern(recent, season, recent)[0][phases]
        return y - pattern[: len(y)], pattern[len(y) :]

    @property
    def columns(self) -> dict[str, list[str]]:
        """By the network's argument. Numbered, as a user's name could be one that it reserves."""
        counts = {"futr": len(self.known), "hist": len(self.past), "stat": len(self.static)}
        return {
            f"{kind}_exog_list": [f"{kind}{place}" for place in range(count)]
            for kind, count in counts.items()
        }

    def dataset(self, history: History, rows: np.ndarray, ahead: int) -> TimeSeriesDataset:
        """The whole histories to train on, or their ends and the `ahead` steps to forecast."""
        tables = [self._table(history, row, ahead) for row in rows]
        if ahead:
            tables = [table[-self.lookback - ahead - 1 :] for table in tables]
        known, past, static = self.columns.values()
        return TimeSeriesDataset(
            temporal=np.concatenate(tables),
            temporal_cols=["y", *known, *past, "available_mask"],
            indptr=offsets_of(np.array([len(table) for table in tables])),
            y_idx=0,
            static=np.array([each.of(history)[rows] for each in self.static]).T if static else None,
            static_cols=pd.Index(static) if static else None,
        )

    def _table(self, history: History, row: int, ahead: int) -> np.ndarray:
        series = Series.at(history, row)
        n, season = len(series.y), waves(series.periods, series.season, 1)
        known = series.known | dict(zip(SEASON, season.T, strict=False))
        columns = [
            self.target(history, row)[0],
            *(known[name] for name in self.known),
            *(series.past[name] for name in self.past),
        ]
        table = np.zeros((self.lookback + n + ahead, len(columns) + 1))
        for place, column in enumerate(columns):
            values = standardised(column[: n + ahead], n)
            table[self.lookback : self.lookback + len(values), place] = values
        # The networks read their padding despite its mask, so it repeats the first values.
        table[: self.lookback] = table[self.lookback]
        table[self.lookback : self.lookback + n, -1] = 1
        return table
