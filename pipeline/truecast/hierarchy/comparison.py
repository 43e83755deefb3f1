"""The methods of reconciliation in the backtests, at each level, and which of them to publish."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from truecast.core.columns import Columns
from truecast.core.wording import counted
from truecast.ensemble.selection import Choice
from truecast.hierarchy.groups import EACH_SERIES
from truecast.hierarchy.reconciliation import DEFAULT
from truecast.models.forecast import Forecast
from truecast.tables import DECILES, LEVELS, QUANTILES

MOST_ROWS = 3600  # of each level, method and cutoff
MARGIN = 0.01  # of the default's loss, as a few backtests are little evidence


@dataclass(frozen=True)
class Sample:
    """Some series or groups of one level at a cutoff, with each method's forecasts of them."""

    level: str
    cutoff: int
    names: np.ndarray
    forecasts: dict[str, Forecast]
    actuals: np.ndarray
    scales: np.ndarray  # the mean absolute and the mean squared seasonal-naive error

    def columns(self, method: str) -> Columns:
        rows, steps = np.nonzero(np.isfinite(self.actuals))
        forecast = self.forecasts[method]
        return {
            "total_by": self.level,
            "method": method,
            "name": self.names[rows],
            "cutoff": self.cutoff,
            "ds": self.cutoff + 1 + steps,
            "step": 1 + steps,
            "mean": forecast.mean[rows, steps],
            **dict(zip(QUANTILES, forecast.quantiles[rows, steps].T, strict=True)),
            "y": self.actuals[rows, steps],
            **dict(zip(("scale", "squared_scale"), self.scales[:, rows], strict=True)),
        }

    def loss(self, method: str, until: int) -> float:
        """The scaled pinball loss, over the dates that had passed by then."""
        errors = self.actuals[..., None] - self.forecasts[method].quantiles[..., DECILES]
        losses = errors * (LEVELS[DECILES] - (errors < 0)) / self.scales[0, :, None, None]
        return float(np.nansum(losses[:, : until - self.cutoff]))


@dataclass
class Comparison:
    samples: list[Sample] = field(default_factory=list)

    def choose(self, methods: list[str], cutoff: int) -> Choice:
        """By the loss beside the default's. The series count as much as all the groups' levels."""
        by_level: dict[str, pd.Series] = defaultdict(lambda: pd.Series(0.0, methods))
        for sample in self.samples:
            by_level[sample.level] += [sample.loss(method, cutoff) for method in methods]
        ratios = {level: x / x[DEFAULT] for level, x in by_level.items() if x[DEFAULT] > 0}
        if EACH_SERIES not in ratios or len(ratios) == 1:
            return Choice(DEFAULT, "no earlier backtest can tell the methods apart")
        of_series = ratios.pop(EACH_SERIES)
        others = ((of_series + sum(ratios.values()) / len(ratios)) / 2).drop(DEFAULT)
        best, saving = str(others.idxmin()), 1 - others.min()
        backtests = counted(len({sample.cutoff for sample in self.samples}), "earlier backtest")
        evidence = (
            f"the loss of {best} was {abs(saving):.1%} {'below' if saving > 0 else 'above'} "
            f"that of {DEFAULT} in {backtests}"
        )
        if saving > MARGIN:
            return Choice(best, evidence)
        return Choice(DEFAULT, f"no other method was clearly better: {evidence}")
