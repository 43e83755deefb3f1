"""A forecast in the form that it is stored in."""

from dataclasses import dataclass

import numpy as np

from truecast.models.specialist.pairs.partners import in_order
from truecast.prepare.history import History
from truecast.tables import MEDIAN


@dataclass(frozen=True)
class Outlook:
    mean: np.ndarray
    quantiles: np.ndarray

    @classmethod
    def of(cls, history: History, mean: np.ndarray, quantiles: np.ndarray) -> "Outlook":
        """With events added back, in order, above the floor, and whole where the series is."""
        quantiles = history.effect.apply(quantiles)
        below, above = quantiles[..., MEDIAN::-1], quantiles[..., MEDIAN:]
        np.minimum.accumulate(below, axis=-1, out=below)
        np.maximum.accumulate(above, axis=-1, out=above)
        np.maximum(quantiles, history.floor[:, None, None], out=quantiles)
        quantiles[history.is_count] = np.rint(quantiles[history.is_count])
        mean = np.maximum(history.effect.apply(mean), history.floor[:, None])
        return cls(in_order(history.panel, mean), in_order(history.panel, quantiles))

    def take(self, rows: np.ndarray) -> "Outlook":
        return Outlook(self.mean[rows], self.quantiles[rows])
