"""Forecasting as a table: a row for each origin and step, free of the series' level and scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from truecast.core.kernels import kernel
from truecast.core.panel import Panel, Ragged
from truecast.prepare.history import History

RECENT_LAGS, CYCLES = 6, 3


def categories_of(panel: Panel) -> dict[str, pd.Index]:
    return {
        name: pd.Index(column).dropna().unique()
        for name, column in panel.static.items()
        if column.dtype.kind not in "biuf"
    }


@dataclass(frozen=True)
class Examples:
    """Only a known covariate is ever read after an example's origin."""

    history: History
    positions: np.ndarray  # of the origins, in the flat values
    steps: np.ndarray

    @cached_property
    def rows(self) -> np.ndarray:
        return np.searchsorted(self.history.y.offsets, self.positions, side="right") - 1

    @cached_property
    def origins(self) -> np.ndarray:
        return self.positions - self.history.y.offsets[self.rows]

    @cached_property
    def level(self) -> np.ndarray:
        return self._mean(self.history.y, self.origins)

    @cached_property
    def scale(self) -> np.ndarray:
        """The usual change of late, which a quiet period cannot bring right down to zero."""
        y = self.history.y
        changes = np.abs(np.diff(y.values, prepend=0))
        changes[y.offsets[:-1]] = np.nan
        width = max(2 * self.history.season, 8)
        near, far = (self._mean(y.with_values(changes), self.origins, k * width) for k in (1, 6))
        return np.nan_to_num(np.maximum(near, far / 4))

    @property
    def targets(self) -> np.ndarray:
        return self._scaled(self.history.y.at(self.rows, self.origins + self.steps) - self.level)

    def unscaled(self, targets: np.ndarray) -> np.ndarray:
        return self.level[:, None] + self.scale[:, None] * targets

    def features(self, categories: dict[str, pd.Index]) -> pd.DataFrame:
        panel, columns = self.history.panel, self._own_past()
        goals = self.origins + self.steps
        for cycle in panel.calendar.cycles:
            columns[f"phase:{cycle}"] = (panel.starts[self.rows] + goals) % cycle
        for name, x in (panel.known | panel.past).items():
            value = x.at(self.rows, goals if name in panel.known else self.origins)
            columns[f"value:{name}"] = value
            columns[f"change:{name}"] = value - self._mean(x, self.origins)
        for name, column in panel.static.items():
            if name in categories:  # an unseen one is -1, which LightGBM takes as missing
                columns[f"category:{name}"] = categories[name].get_indexer(column)[self.rows]
            else:
                columns[f"static:{name}"] = column[self.rows]
        return pd.DataFrame(columns, dtype=np.float32)

    def _own_past(self) -> dict[str, np.ndarray]:
        y, now, season = self.history.y, self.origins, self.history.season
        gaps = {f"lag:{lag}": y.at(self.rows, now - lag) - self.level for lag in range(RECENT_LAGS)}
        for width in sorted({3, 6, 2 * season, 4 * season, 12 * season}):
            gaps[f"mean:{width}"] = self._mean(y, now, width) - self.level
        gaps["drift"] = (
            (y.at(self.rows, now) - y.at(self.rows, 0 * now)) * self.steps / np.maximum(now, 1)
        )
        gaps["growth"] = self._mean(y, now, 3) - self._mean(y, now - season, 3)
        gaps["level"] = self.level
        for cycle in self.history.panel.calendar.cycles:
            gaps |= self._same_phase(cycle)
        zeros = self._mean(y.with_values((y.values == 0) * 1.0), now, max(season, 12))
        scaled = {name: self._scaled(gap) for name, gap in gaps.items()}
        return scaled | {"step": self.steps, "zeros": zeros}

    def _same_phase(self, cycle: float) -> dict[str, np.ndarray]:
        """What the step's date did in the latest seasonal cycles, beside the level then."""
        y, first = self.history.y, np.ceil(self.steps / cycle)
        values, moves, seasons = [], [], []
        for back in range(CYCLES):
            origins = self.origins - np.rint((first + back) * cycle).astype(int)
            around = np.minimum(origins + self.steps + self.history.season // 2, self.origins)
            values.append(y.at(self.rows, origins + self.steps))
            moves.append(values[-1] - self._mean(y, origins))
            seasons.append(values[-1] - self._mean(y, around))
        return {
            f"last:{cycle}": values[0] - self.level,
            f"move:{cycle}": np.ma.masked_invalid(moves).mean(axis=0).filled(np.nan),
            f"season:{cycle}": np.ma.masked_invalid(seasons).mean(axis=0).filled(np.nan),
        }

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        return values / np.where(self.scale > 0, self.scale, np.inf)

    def _mean(self, x: Ragged, lasts: np.ndarray, width: int | None = None) -> np.ndarray:
        """Of the `width` values up to `lasts`, or as many as there are. By default, of a season."""
        firsts = np.maximum(lasts + 1 - (width or self.history.season), 0)
        starts = x.offsets[self.rows]
        return _means(np.asarray(x.values, float), starts + firsts, starts + lasts + 1)


@kernel
def _means(values: np.ndarray, firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    means = np.empty(len(firsts))
    for row in range(len(firsts)):
        total, count = 0.0, 0.0
        for t in range(firsts[row], stops[row]):
            if not np.isnan(values[t]):
                total, count = total + values[t], count + 1
        means[row] = total / count
    return means
