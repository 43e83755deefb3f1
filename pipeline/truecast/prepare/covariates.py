"""Netting the known covariates out of a history."""

from dataclasses import replace

import numpy as np

from truecast.core.kernels import copy_into, dot, kernel
from truecast.core.panel import Ragged
from truecast.prepare.dates import Dates
from truecast.prepare.events import Effect
from truecast.prepare.history import History
from truecast.prepare.seasonality import centred_average, repeated, seasonal_means
from truecast.prepare.transform import from_working, to_working

BENDS = np.array([0.25, 0.5, 0.75])  # quantiles where the response to a covariate may change slope
POINTS_TO_BEND, VALUES_TO_BEND = 300, 20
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
        terms = [_terms(x[row][:count].astype(float), len(series)) for x in known.values()]
        terms += [x[None, firsts[row] :][:, :count] for x in holidays]
        cycle = max((cycle for cycle in cycles if 3 * cycle <= len(series)), default=1)
        explained = _explain(series, np.concatenate([np.empty((0, count)), *terms]), cycle)
        series -= explained[:-horizon]
        ahead[row] = explained[-horizon:]
    effect = Effect(np.exp(ahead * is_log[:, None]), ahead * ~is_log[:, None])
    net = Ragged(from_working(working, y.spread(is_log)), y.offsets)
    return replace(history, y=net, effect=effect)


def _terms(x: np.ndarray, length: int) -> np.ndarray:
    """A covariate and its bends, each held near the range that it was seen in."""
    terms, distinct = [], _distinct(x[:length])
    if distinct > 3 and not x[:length].all():
        # Zero often means "none", as the price of a thing not on sale: not just a low value.
        terms.append(x == 0)
        x = np.where(x == 0, x[:length][x[:length] != 0].mean(), x)
    terms.append(x := _held(x, length))
    if length >= POINTS_TO_BEND and distinct > VALUES_TO_BEND:
        knots = np.interp(BENDS * (length - 1), np.arange(length), np.sort(x[:length]))
        terms += [_held(np.maximum(x - knot, 0), length) for knot in knots]
    return np.array(terms)


@kernel
def _distinct(x: np.ndarray) -> int:
    """The count of its values, as far as that matters."""
    seen, count = np.empty(VALUES_TO_BEND + 1), 0
    for value in x:
        k = 0
        while k < count and seen[k] != value:
            k += 1
        seen[k], count = value, max(count, k + 1)
        if count == len(seen):
            break
    return count


@kernel
def _held(x: np.ndarray, length: int) -> np.ndarray:
    low, high = x[:length].min(), x[:length].max()
    return np.minimum(np.maximum(x, low - (high - low) / 2), high + (high - low) / 2)


@kernel
def _explain(y: np.ndarray, terms: np.ndarray, cycle: int) -> np.ndarray:
    """The terms' effect over the history and horizon, judged apart from trend and season."""
    n, explained = len(y), np.zeros(terms.shape[1])
    if n < 12:
        return explained
    x, used = np.empty((len(terms), n)), 0
    for term in terms:
        term -= term[:n].mean()
        remainder = _remainder(term[:n], cycle)
        size = np.sqrt(dot(remainder, remainder))
        if size > 0.05 * np.sqrt(dot(term[:n], term[:n])):  # not just the season again
            copy_into(x[used], remainder / size)
            copy_into(terms[used], term / size)
            used += 1
    for k, weight in enumerate(_shrunken_fit(x[:used], _remainder(y, cycle), cycle)):
        explained += weight * terms[k]
    return explained


@kernel
def _shrunken_fit(x: np.ndarray, target: np.ndarray, cycle: int) -> np.ndarray:
    """A ridge regression in which each term gets the penalty that its own evidence earns."""
    count, n, residuals = len(x), len(target), target.copy()
    gram, moments = np.empty((count, count)), np.empty(count)
    for i in range(count):
        moments[i] = dot(x[i], target)
        for j in range(i + 1):
            gram[i, j] = dot(x[i], x[j])
            gram[j, i] = gram[i, j]
    fitted, variances = _ridge(gram, moments, np.full(count, 3 / n))
    for k in range(count):
        residuals -= fitted[k] * x[k]
    squares = dot(residuals, residuals)
    if squares == 0:
        return fitted
    # Autocorrelated errors make the effective sample smaller.
    autocorrelation = min(max(dot(residuals[1:], residuals[:-1]) / squares, 0.0), 0.8)
    noise = squares / max(n - cycle - count, n / 4) * (1 + autocorrelation) / (1 - autocorrelation)
    for _ in range(5):
        penalties = PENALTY * noise / (fitted**2 + noise * variances)
        fitted, variances = _ridge(gram, moments, penalties)
    return fitted


@kernel
def _ridge(gram: np.ndarray, moments: np.ndarray, penalties: np.ndarray) -> tuple[np.ndarray, ...]:
    """The coefficients and their variances for unit noise, by Gauss and Jordan's method.

    Numba's own `inv` takes seconds to compile, and raises on a value that is not finite.
    """
    count = len(gram)
    table, fitted, variances = gram.copy(), moments.copy(), np.empty(count)
    for k in range(count):
        table[k, k] += penalties[k]
    for k in range(count):
        pivot, table[k, k] = table[k, k], 1.0
        fitted[k] /= pivot
        for j in range(count):
            table[k, j] /= pivot
        for i in range(count):
            if i != k:
                factor, table[i, k] = table[i, k], 0.0
                fitted[i] -= factor * fitted[k]
                for j in range(count):
                    table[i, j] -= factor * table[k, j]
    for k in range(count):
        variances[k] = table[k, k]
    return fitted, variances


@kernel
def _remainder(x: np.ndarray, cycle: int) -> np.ndarray:
    """What is left without the local level and the mean of each point in the cycle."""
    detrended, phases = x - centred_average(x, max(cycle, 7)), repeated(np.arange(cycle), len(x))
    means = seasonal_means(detrended, phases, np.ones(len(x)), cycle)[0]
    return detrended - repeated(means, len(x))
