"""What an interval method is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from truecast.models.forecast import Forecast
from truecast.tables import LEVELS, MEDIAN

COVERAGES = 1 - 2 * LEVELS[:MEDIAN]  # of the central intervals, widest first


@dataclass(frozen=True)
class Uncalibrated:
    """Forecasts before calibration: a row for each series, origin and step."""

    series: np.ndarray  # the hash of the id
    origins: np.ndarray
    steps: np.ndarray
    tiers: np.ndarray
    is_sparse: np.ndarray  # zeros are so common that no interval can cover just its share
    recent_levels: np.ndarray  # the series' mean size before the origin
    features: np.ndarray
    quantiles: np.ndarray
    actuals: np.ndarray  # NaN until known

    def __len__(self) -> int:
        return len(self.steps)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def medians(self) -> np.ndarray:
        return self.quantiles[:, MEDIAN]

    @property
    def blocks(self) -> np.ndarray:
        """Of time, each half a horizon long. Errors within one go together."""
        return (self.origins + self.steps) // max(self.steps.max(initial=1) // 2, 1)

    @property
    def is_informative(self) -> np.ndarray:
        """Whether each row's error says how wide an interval should be."""
        return ~self.is_sparse & (np.diff(self.quantiles) > 0).all(axis=1)

    def stretched(self, factors: np.ndarray) -> np.ndarray:
        """The quantiles, so many times as far from their medians."""
        quantiles = self.quantiles - self.medians[:, None]
        quantiles *= factors
        quantiles += self.medians[:, None]
        return quantiles

    def informative(self) -> Uncalibrated:
        """Those rows, without the features, which are most of the weight."""
        rows = Uncalibrated(*(getattr(self, f.name) for f in fields(Uncalibrated)))
        return replace(rows, features=self.features[:, :0]).take(self.is_informative)


class IntervalMethod(ABC):
    def __init__(self, past: Uncalibrated) -> None:  # noqa: B027
        """Learn from out-of-sample forecasts with known actuals."""

    @abstractmethod
    def quantiles(self, forecasts: Uncalibrated, sources: list[Forecast]) -> np.ndarray:
        """New quantiles around the same medians. `sources` are the base models' own.

        There are none for forecasts from earlier origins.
        """


def independent_errors(series: np.ndarray, origins: np.ndarray, steps: int) -> float:
    """What forecasts of so many steps count for: they overlap, and series partly err together."""
    return len(np.unique(origins // steps)) * len(np.unique(series)) ** 0.5
