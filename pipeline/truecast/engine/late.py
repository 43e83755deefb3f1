"""Late series: those whose last values are blank, but which have not stopped.

They are forecast as far as the others are, a horizon at a time, across the blanks as a gap.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from truecast.core.distribution import spread_of
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.core.settings.forecasting import horizon_of
from truecast.ensemble.model import Ensemble
from truecast.ensemble.postprocessing import postprocess
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.prepare.events import Effect, is_event
from truecast.prepare.history import History, prepare_history, window_of
from truecast.tables import MEDIAN

GROWTH = 0.25  # errors grow at least as the step to this power


def have_stopped(panel: Panel, end: int, settings: ForecastSettings) -> np.ndarray:
    return horizons_stopped(panel, end, settings) > 0


def horizons_stopped(panel: Panel, end: int, settings: ForecastSettings) -> np.ndarray:
    """A series stops once it has been blank for a horizon, or for a year if it has a plan."""
    calendar, horizon = panel.calendar, horizon_of(panel.calendar, settings)
    plans = [x for name, x in panel.known.items() if not is_event(name) and name != "holiday"]
    is_planned = np.all([panel.starts + x.lengths > end + horizon for x in plans] or False, axis=0)
    usual = max(horizon, calendar.default_horizon)
    longest = np.where(is_planned, max(usual, calendar.periods_a_year), usual)
    stops = np.minimum(panel.reaches + longest, panel.ends + window_of(calendar, settings) // 2)
    return (end - stops) / usual


def later_forecasts(
    block: Panel, late: np.ndarray, first: Forecast, ensemble: Ensemble, settings: ForecastSettings
) -> Iterator[tuple[np.ndarray, int, History, Forecast]]:
    """For each horizon after the `first`: the rows that need it, and the steps before it.

    `late` is how many periods each series has to make up.
    """
    horizon, spreads = first.mean.shape[1], _usual_spreads(first.quantiles)
    for skipped in range(horizon, late.max() + horizon, horizon):
        part = block.take(rows := np.flatnonzero(late + horizon > skipped))
        part = part.extended(np.full(len(rows), skipped), np.nan)
        history = prepare_history(part, np.arange(len(rows)), None, settings)
        own, *_ = ensemble.predict(history)
        # What fills the gap is smoother than the truth, and its models would be too sure.
        wanted = spreads[rows] * (1 + 2 * skipped / horizon) ** GROWTH
        factors = np.fmax(wanted / _usual_spreads(own.quantiles), 1)[:, None, None]
        medians = own.quantiles[..., [MEDIAN]]
        values, means = medians + factors * (own.quantiles - medians), own.mean.copy()
        is_rare = (first.quantiles[rows, :, MEDIAN] == 0).all(axis=1)  # a fill would hide its zeros
        values[is_rare], means[is_rare] = first.quantiles[rows[is_rare]], first.mean[rows[is_rare]]
        plain = replace(history, effect=Effect.closing(history.effect.is_closed))
        wider = QuantileForecast(values=values, means=means)
        yield rows, skipped, history, postprocess(wider, plain, own.model, own.interval_method)


def _usual_spreads(quantiles: np.ndarray) -> np.ndarray:
    """Over the steps that have any, which closed periods do not. NaN where none has."""
    spreads = spread_of(quantiles)
    return spreads.sum(axis=1) / np.where(spreads.any(axis=1), (spreads > 0).sum(axis=1), np.nan)
