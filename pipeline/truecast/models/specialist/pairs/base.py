"""From one series and its partner to the pair that a model sees, and back."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from pydantic import PositiveInt

from truecast.core.panel import Ragged
from truecast.models.base import Options
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.models.per_series import Fit, PerSeries, Series
from truecast.models.regressors.seasonal import seasonal_waves
from truecast.models.simulation import quantiles_of
from truecast.prepare.history import History
from truecast.prepare.pairs import PARTNER
from truecast.prepare.transform import prefers_log

SHORTEST = 12


@dataclass(frozen=True)
class Outcome:
    paths: np.ndarray  # by step, draw and series
    residuals: np.ndarray
    estimates: dict[str, float]


class PairModel(Options, PerSeries):
    """Each series of a pair fits the same model to the same data, and keeps its own half."""

    order: PositiveInt | None = None

    @abstractmethod
    def simulate(self, pair: np.ndarray, waves: np.ndarray) -> Outcome:
        """`pair` has the lower series first, and `waves` reach to the end of the horizon."""

    def predict(self, history: History) -> Forecast:
        # A partner comes with its events left in, so both keep them, and none is added back.
        forecast = super().predict(replace(history, y=history.panel.y.carried()))
        assert isinstance(forecast, QuantileForecast)
        remove = history.effect.remove
        return replace(forecast, values=remove(forecast.values), means=remove(forecast.mean))

    def fit(self, series: Series) -> Fit:
        pair = np.column_stack([series.y, series.past.get(PARTNER, series.y)])
        begun = np.logical_or.accumulate(pair[:, 0] != pair[:, 1])
        if begun.sum() < SHORTEST:
            raise ValueError(f"it shares fewer than {SHORTEST} dates with a partner")
        side = int(pair[begun, 0].mean() > pair[begun, 1].mean())
        pair = pair[begun, ::-1] if side else pair[begun]
        middle = Ragged(pair.mean(axis=1), np.array([0, len(pair)]))
        is_log = pair.min() > 0 and prefers_log(middle)[0]
        shared = replace(series, y=pair[:, side], start=series.start + int(begun.argmax()))

        outcome = self.simulate(np.log(pair) if is_log else pair, seasonal_waves(shared, 2))
        paths = np.exp(outcome.paths[..., side]) if is_log else outcome.paths[..., side]
        estimates = outcome.estimates | {"is_log": float(is_log)}
        return Fit(quantiles_of(paths), paths.mean(axis=1), outcome.residuals[:, side], estimates)
