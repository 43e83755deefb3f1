"""The members' forecasts at an origin, laid out as rows for the combiner."""

from dataclasses import dataclass

import numpy as np

from truecast.ensemble.base_models import OUTSIDE_LIMIT
from truecast.ensemble.features import describe
from truecast.ensemble.location_scale import SHAPE, LocationScale
from truecast.ensemble.spec import ENSEMBLE, EnsembleSpec
from truecast.intervals import Uncalibrated
from truecast.models.forecast import Forecast
from truecast.prepare.history import History
from truecast.prepare.profile import naive_errors
from truecast.tables import LEVELS


@dataclass(frozen=True)
class StackingRows(Uncalibrated):
    """Its `quantiles` are those of the fixed combination, which needs no learning."""

    locations: np.ndarray
    scales: np.ndarray
    is_log: np.ndarray
    floors: np.ndarray
    mase_scales: np.ndarray
    members: np.ndarray  # the median of each fast member
    slow: np.ndarray  # the quantiles of each slow member, NaN for a series outside its limit

    @classmethod
    def of(
        cls, history: History, forecasts: dict[str, Forecast], spec: EnsembleSpec
    ) -> "StackingRows":
        core = [forecasts[name] for name in spec.averaged(history.panel.calendar)]
        fast = [forecasts[name] for name in spec.fast] or core
        scaling = LocationScale.around(core, history)
        fixed = scaling.restore(SHAPE)
        if spec.published != ENSEMBLE:  # its own, unless the series is too short to give any
            own = core[0].quantiles
            is_short = (history.y.lengths < 4)[:, None, None]
            fixed = np.where(is_short & (own[..., [0]] == own[..., [-1]]), fixed, own)
        if "intermittent" in spec.fast and history.is_sparse.any():
            sparse = history.is_sparse[:, None, None]
            fixed = np.where(sparse, forecasts["intermittent"].quantiles, fixed)
        slow = [_within_limit(forecasts[name]) for name in spec.slow if name in forecasts]

        def each_step(per_series: np.ndarray) -> np.ndarray:
            return np.repeat(per_series, history.horizon)

        count = len(history) * history.horizon
        return cls(
            series=each_step(history.panel.hashes),
            origins=each_step(history.panel.ends),
            steps=np.tile(np.arange(1, history.horizon + 1), len(history)),
            tiers=each_step(history.tiers),
            is_sparse=each_step(history.is_sparse),
            features=describe(history, scaling, fast),
            quantiles=fixed.reshape(count, -1),
            actuals=np.full(count, np.nan),
            locations=scaling.location.ravel(),
            scales=scaling.scale.ravel(),
            is_log=scaling.is_log.ravel(),
            floors=each_step(history.floor),
            mase_scales=each_step(naive_errors(history.panel.y, history.season)[0]),
            members=np.column_stack([forecast.median.ravel() for forecast in fast]),
            slow=np.reshape(slow, (len(slow), count, len(LEVELS))).swapaxes(0, 1),
        )

    @property
    def scaling(self) -> LocationScale:
        return LocationScale(self.locations, self.scales, self.is_log)


def _within_limit(forecast: Forecast) -> np.ndarray:
    quantiles = forecast.quantiles.copy()
    quantiles[[row for row, why in forecast.failures.items() if why == OUTSIDE_LIMIT]] = np.nan
    return quantiles
