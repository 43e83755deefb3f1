"""The members' forecasts at an origin, laid out as rows for the combiner."""

from dataclasses import dataclass

import numpy as np

from truecast.ensemble.base_models import OUTSIDE_LIMIT
from truecast.ensemble.features import describe
from truecast.ensemble.location_scale import SHAPE, LocationScale
from truecast.ensemble.spec import ENSEMBLE, EnsembleSpec
from truecast.ensemble.view import View
from truecast.intervals import Uncalibrated
from truecast.models.forecast import Forecast
from truecast.prepare.history import History
from truecast.prepare.profile import naive_errors
from truecast.tables import LEVELS

RETURNING = 0.3  # the share of idle series that are expected to sell again


@dataclass(frozen=True)
class StackingRows(Uncalibrated):
    """Its `quantiles` are those of the fixed combination, which needs no learning.

    They, the location and the scale are net of the covariates, whose effect is a gain and a lift.
    """

    locations: np.ndarray
    scales: np.ndarray
    is_log: np.ndarray
    gains: np.ndarray
    lifts: np.ndarray
    floors: np.ndarray
    peaks: np.ndarray  # the series' highest value
    mase_scales: np.ndarray
    members: np.ndarray  # the median of each fast member
    # The quantiles of each other member, NaN for a series that it leaves to the rest.
    calendar: np.ndarray
    slow: np.ndarray

    @classmethod
    def of(cls, view: View, forecasts: dict[str, Forecast], spec: EnsembleSpec) -> StackingRows:
        history, net = view.history, view.net
        core = [forecasts[name] for name in spec.averaged(history.panel.calendar)]
        fast = [forecasts[name] for name in spec.fast] or core
        scaling = LocationScale.around(core, net)
        count = len(history) * history.horizon
        recent = history.y.tail(max(2 * history.horizon, 4 * history.season))

        def each_step(per_series: np.ndarray) -> np.ndarray:
            return np.repeat(per_series, history.horizon)

        def quantiles(names: tuple[str, ...]) -> np.ndarray:
            each = [view.by_row(_within_limit(forecasts[n])) for n in names if n in forecasts]
            return np.reshape(each, (len(each), count, len(LEVELS))).swapaxes(0, 1)

        return cls(
            series=each_step(history.panel.hashes),
            origins=each_step(history.panel.ends),
            steps=np.tile(np.arange(1, history.horizon + 1), len(history)),
            tiers=each_step(history.tiers),
            is_sparse=each_step(net.is_sparse | (net.idle_periods > 0)),
            recent_levels=each_step(np.nanmean(np.abs(recent), axis=1)),
            features=view.by_row(describe(net, scaling, fast)),
            quantiles=view.by_row(_fixed_combination(net, scaling, forecasts, spec)),
            actuals=np.full(count, np.nan),
            locations=view.by_row(scaling.location),
            scales=view.by_row(scaling.scale),
            is_log=view.by_row(scaling.is_log),
            gains=view.by_row(net.effect.gain),
            lifts=view.by_row(net.effect.lift),
            floors=each_step(history.floor),
            peaks=each_step(history.y.reduce(np.maximum)),
            mase_scales=each_step(naive_errors(history.panel.y, history.season)[0]),
            members=np.column_stack([view.by_row(net.effect.apply(f.median)) for f in fast]),
            calendar=quantiles(spec.calendar),
            slow=quantiles(spec.slow),
        )

    def with_effects(self, quantiles: np.ndarray) -> np.ndarray:
        return quantiles * self.gains[:, None] + self.lifts[:, None]

    @property
    def scaling(self) -> LocationScale:
        return LocationScale(self.locations, self.scales, self.is_log)


def _fixed_combination(
    history: History, scaling: LocationScale, forecasts: dict[str, Forecast], spec: EnsembleSpec
) -> np.ndarray:
    fixed = scaling.restore(SHAPE)
    if spec.published != ENSEMBLE:  # its own, unless the series is too short to give any
        own, is_short = forecasts[spec.published].quantiles, (history.y.lengths < 4)[:, None, None]
        return np.where(is_short & (own[..., [0]] == own[..., [-1]]), fixed, own)
    if "intermittent" in spec.fast:
        if history.is_sparse.any():
            fixed[history.is_sparse] = forecasts["intermittent"].quantiles[history.is_sparse]
        for row in np.flatnonzero(history.idle_periods).tolist():
            # The longer a series has been idle, the longer it is likely to stay so.
            y, steps = history.y[row], np.arange(1, history.horizon + 1)[:, None]
            chances = RETURNING * (y != 0).mean() * steps / (steps + history.idle_periods[row])
            fixed[row] = np.median(y[y != 0]) * (chances > 1 - LEVELS)
    return fixed


def _within_limit(forecast: Forecast) -> np.ndarray:
    quantiles = forecast.quantiles.copy()
    quantiles[[row for row, why in forecast.failures.items() if why == OUTSIDE_LIMIT]] = np.nan
    return quantiles
