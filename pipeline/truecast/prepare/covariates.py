"""Netting the known covariates out of a history."""

from dataclasses import replace

import numpy as np

from truecast.core.kernels import kernel
from truecast.core.panel import Ragged
from truecast.prepare.dates import Dates
from truecast.prepare.events import Effect
from truecast.prepare.history import History
from truecast.prepare.seasonality import centred_average, seasonal_means
from truecast.prepare.transform import from_working, to_working

BENDS = (0.25, 0.5, 0.75)  # quantiles at which the response to a covariate may change slope
POINTS_TO_BEND = 300
PENALTY = 8.0  # the squared t at which a coefficient keeps half of its size


def net_of_covariates(history: History) -> History:
    """Each series less what its known covariates explain, which is then its whole effect."""
    known, y, horizon = history.panel.known, history.y, history.horizon
    is_log = history.is_log
    working = to_working(y.values, y.spread(is_log))
    ahead = np.zeros((len(history), horizon))
    cycles = [round(cycle) for cycle in history.panel.calendar.cycles if cycle % 1 == 0]
    dates = Dates.of(history.panel, horizon)
    is_coarse = dates.holidays and not dates.calendar.is_finer_than_monthly
    holidays = [*filter(np.any, dates.holiday_shares())] if is_coarse else []
    firsts = history.panel.starts - dates.first
    for row in np.flatnonzero(~history.is_sparse).tolist():
        series = working[y.offsets[row] : y.offsets[row + 1]]
        count = len(series) + horizon
        terms = _terms([x[row][:count] for x in known.values()], len(series))
        terms += [x[firsts[row] :][:count] for x in holidays]
        cycle = max((cycle for cycle in cycles if 3 * cycle <= len(series)), default=1)
        explained = _explain(series, np.reshape(terms, (-1, count)), cycle)
        series -= explained[:-horizon]
        ahead[row] = explained[-horizon:]
    effect = Effect(np.exp(ahead * is_log[:, None]), ahead * ~is_log[:, None])
    net = Ragged(from_working(working, y.spread(is_log)), y.offsets)
    return replace(history, y=net, effect=effect)


def _terms(columns: list[np.ndarray], length: int) -> list[np.ndarray]:
    """The covariates and their bends, each held near the range that it was seen in."""
    terms = []
    for x in columns:
        if (x[:length] == 0).any() and len(np.unique(x[:length])) > 3:
            # Zero often means "none", as the price of a thing not on sale: not just a low value.
            terms.append(x == 0)
            x = np.where(x == 0, x[:length][x[:length] != 0].mean(), x)
        terms.append(x := _held(x, length))
        if length >= POINTS_TO_BEND and len(np.unique(x[:length])) > 20:
            knots = np.quantile(x[:length], BENDS)
            terms += [_held(np.maximum(x - knot, 0), length) for knot in knots]
    return terms


def _held(x: np.ndarray, length: int) -> np.ndarray:
    seen = x[:length]
    return x.clip(seen.min() - np.ptp(seen) / 2, seen.max() + np.ptp(seen) / 2)


def _explain(y: np.ndarray, terms: np.ndarray, cycle: int) -> np.ndarray:
    """The terms' effect over the history and horizon, judged apart from trend and season."""
    n = len(y)
    if n < 12:
        return np.zeros(terms.shape[1])
    terms = terms - terms[:, :n].mean(axis=1, keepdims=True)
    remainders = np.array([_remainder(np.ascontiguousarray(x[:n]), cycle) for x in terms])
    target, sizes = _remainder(y, cycle), np.linalg.norm(remainders, axis=1)
    varies = sizes > 0.05 * np.linalg.norm(terms[:, :n], axis=1)  # not just the season again
    x = remainders[varies] / sizes[varies, None]
    inverse = np.linalg.inv(x @ x.T + np.eye(len(x)) * 3 / n)
    fitted = inverse @ x @ target
    residuals = target - fitted @ x
    noise = residuals @ residuals / max(n - cycle - len(x), n / 4)
    if not len(x) or noise == 0:
        return fitted / sizes[varies] @ terms[varies]
    # Autocorrelated errors make the effective sample smaller.
    autocorrelation = np.clip(residuals[1:] @ residuals[:-1] / (residuals @ residuals), 0, 0.8)
    noise *= (1 + autocorrelation) / (1 - autocorrelation)
    for _ in range(5):  # each term gets the penalty that its own evidence earns
        penalties = PENALTY * noise / (fitted**2 + noise * np.diag(inverse))
        inverse = np.linalg.inv(x @ x.T + np.diag(penalties))
        fitted = inverse @ x @ target
    return fitted / sizes[varies] @ terms[varies]


@kernel
def _remainder(x: np.ndarray, cycle: int) -> np.ndarray:
    """What is left without the local level and the mean of each point in the cycle."""
    detrended, phases = x - centred_average(x, max(cycle, 7)), np.arange(len(x)) % cycle
    return detrended - seasonal_means(detrended, phases, np.ones(len(x)), cycle)[0][phases]
