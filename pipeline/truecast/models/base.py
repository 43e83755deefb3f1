"""The one protocol that every model follows, and how a model is listed."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truecast.models.forecast import Forecast
from truecast.prepare.history import History


class Model(ABC):
    """Its options are keyword arguments. It must pickle, and be safe to share among threads."""

    def learn(self, sample: History) -> "Model":
        """A model that has learned across series, once a cutoff and before the shards."""
        return self

    @abstractmethod
    def predict(self, history: History) -> Forecast:
        """Forecast every series. A row that is not finite falls back, and is recorded."""


@dataclass(frozen=True)
class Entry:
    """A line of the registry."""

    path: str  # module:Class, imported only when the model is used
    suits: str
    # Rough milliseconds to fit 100 monthly points; budgets are counted in it. None marks a fast
    # model, which can run on every series at many origins.
    cost: float | None = None
    options: dict[str, Any] = field(default_factory=dict)
    extra: str | None = None  # the package extra that installs what it needs
    interval_method: str = "analytic"  # how its own quantiles come about

    def costs(self, lengths: np.ndarray, season: int) -> np.ndarray:
        """Of fitting series of these lengths. Counted, never timed, so that runs repeat."""
        return (self.cost or 0) * (0.5 + lengths / 200) * max((season / 12) ** 1.5, 0.5)
