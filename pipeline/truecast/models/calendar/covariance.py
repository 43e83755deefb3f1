"""The Gaussian process's covariance: a sum of terms, each a way for two periods to be alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from truecast.core.calendar import DAYS_A_YEAR
from truecast.core.kernels import kernel
from truecast.prepare.dates import NEAR_HOLIDAY, Dates

_GAPS = np.arange(512)  # between two periods' codes
_SAME = (_GAPS == 0) * 1.0
_BINS = 64  # of a covariate's range
TRADING_DAYS = ("Mon Tue Wed Thu Fri", "Fri Sat")  # of offices, and the busiest of shops
NEAR_MOVING = 16  # days around a moving holiday


class Term(NamedTuple):
    """Its covariance is the product of three parts, any of which may be left out."""

    prior: float  # its usual variance, beside that of a change from one week to the next
    by_lag: np.ndarray | float = 1.0
    codes: np.ndarray | int = 0
    by_gap: np.ndarray = _SAME  # between the codes
    weights: np.ndarray | float = 1.0  # of each period


@dataclass(frozen=True)
class Covariance:
    """Of one series' periods, from the oldest shown to the end of the horizon."""

    priors: np.ndarray
    by_lag: np.ndarray
    codes: np.ndarray
    by_gap: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, dates: Dates, known: list[np.ndarray], flags: tuple[bool, ...], seen: int) -> Self:
        terms = [*_Terms(dates).all(known, flags, seen)]
        priors, by_lag, codes, by_gap, weights = zip(*terms, strict=True)

        def table(parts: tuple, kind: type) -> np.ndarray:
            return np.array([np.broadcast_to(part, dates.count) for part in parts], kind)

        by_lag, codes = table(by_lag, np.float32)[:, ::-1].copy(), table(codes, np.int32)
        by_lag[by_lag < 1e-12] = 0  # or they would underflow, which is slow
        by_gap = np.array(by_gap, np.float32)
        by_gap[by_gap < 1e-12] = 0
        return cls(np.array(priors), by_lag, codes, by_gap, table(weights, np.float32))

    def matrix(self, variances: np.ndarray, seen: int) -> np.ndarray:
        """Of every period with each earlier one among the first `seen`, and with itself."""
        return _add_up(variances, self.by_lag, self.codes, self.by_gap, self.weights, seen)

    def diagonal(self, variances: np.ndarray) -> np.ndarray:
        return variances @ self.weights**2

    def products(self, inverse: np.ndarray, solved: np.ndarray) -> np.ndarray:
        """For each term T, the trace of `inverse` T, and `solved` T `solved`."""
        return _products(inverse, solved, self.by_lag, self.codes, self.by_gap, self.weights)


class _Terms:
    def __init__(self, dates: Dates) -> None:
        self.dates, self.lags = dates, np.arange(dates.count)
        self.days = self.lags * DAYS_A_YEAR / dates.calendar.periods_a_year
        self.is_within_day = dates.calendar.is_finer_than_daily

    def all(self, known: list[np.ndarray], flags: tuple[bool, ...], seen: int) -> Iterator[Term]:
        yield Term(0.2, self.lags == 0)
        yield from self._dated() if self.dates.calendar.is_finer_than_monthly else self._months()
        for x, is_flag in zip(known, flags, strict=True):
            yield from self._flag(x) if is_flag else self._covariate(x, seen)

    def _dated(self) -> Iterator[Term]:
        yield from self._levels()
        if self.dates.calendar.has_weekdays:
            yield from self._week()
        yield from self._day() if self.is_within_day else self._year()
        if self.dates.holidays:
            yield from self._holidays()

    def _months(self) -> Iterator[Term]:
        dates, month = self.dates, self.dates.month % 12
        yield Term(0.1, self._fading(90))
        yield Term(1.0, self._fading(3000))
        yield Term(0.1, (1 + self.days / 700) * self._fading(700))  # Matérn's, which has a slope
        yield Term(40.0, (1 + self.days / 4000) * self._fading(4000))
        yield Term(2.0, self._fading(30_000), month)
        yield Term(0.1, self._fading(1500), month)
        yield Term(0.05, self._fading(1000), month, _bell(1.5, 12))
        yield from (Term(0.02, weights=dates.surplus_of(days)) for days in TRADING_DAYS)
        yield from (Term(0.1, weights=shares) for shares in dates.holiday_shares())

    def _fading(self, days: float) -> np.ndarray:
        return np.exp(-self.days / days)

    def _time_of_day(self, hours: float) -> np.ndarray:
        return np.exp(-0.5 * (np.sin(np.pi * self.days) * 24 / np.pi / hours) ** 2)

    def _levels(self) -> Iterator[Term]:
        if self.is_within_day:
            yield Term(0.1, np.exp(-0.5 * (self.days * 12) ** 2))
            yield Term(0.1, self._fading(0.3))
        yield Term(0.1, self._fading(2))
        yield Term(0.1, self._fading(14))
        yield Term(0.3, self._fading(120))
        yield Term(1.0, self._fading(2000))
        if not self.is_within_day:
            yield Term(0.3, np.exp(-0.5 * (self.days / 700) ** 2))

    def _week(self) -> Iterator[Term]:
        dates = self.dates
        weekday = np.where(dates.is_holiday, 6, dates.weekday)  # until it shows otherwise
        yield Term(0.3, self._fading(3000), weekday)
        yield Term(0.03, self._fading(20), dates.is_day_off)
        if not self.is_within_day:
            yield Term(0.03, self._fading(60), weekday)
            yield Term(0.1, self._fading(400), dates.is_day_off)
            yield Term(0.01, self.lags == 0, weights=dates.is_day_off)

    def _day(self) -> Iterator[Term]:
        dates, sharp, smooth = self.dates, self._time_of_day(0.6), self._time_of_day(2.5)
        weekday = np.where(dates.is_holiday, 6, dates.weekday)
        yield Term(1.0, smooth * self._fading(300))
        yield Term(0.05, smooth * self._fading(3))
        yield Term(0.1, sharp * self._fading(60))
        yield Term(0.01, sharp * self._fading(3))
        yield Term(0.2, smooth * self._fading(100), dates.is_day_off)
        yield Term(0.05, sharp * self._fading(100), dates.is_day_off)
        yield Term(0.03, self._time_of_day(1.5) * self._fading(300), weekday)
        yield Term(0.03, 1.0, (dates.day - dates.day[0]) % len(_GAPS))  # one day's own level
        is_night = dates.minute < 6 * 60
        yield Term(0.02, self.lags == 0, weights=is_night)

    def _year(self) -> Iterator[Term]:
        dates, day, lasting = self.dates, self.dates.day_of_year, self._fading(3000)
        least = 1 if dates.calendar.has_weekdays else 3.5
        yield Term(0.3, lasting, day, _bell(35, 366))
        yield Term(0.05, lasting, day, _bell(7, 366))
        yield Term(0.01, lasting, day, _bell(least, 366))
        is_turn = (day >= 354) | (day < 7)  # of the year
        yield Term(0.5, lasting, day, _bell(least * 0.6, 366), is_turn)
        yield Term(0.5, lasting, day, _bell(5, 366), is_turn * ~dates.is_day_off)
        yield Term(0.01, lasting, dates.day_of_month, _bell(1.5 * least, 30.4))
        for away in dates.days_from_moving_holidays:
            nearness = np.cos(np.pi / 2 * ((away + 2) / NEAR_MOVING).clip(-1, 1)).round(3) ** 0.5
            yield Term(0.05, lasting, away.clip(-30, 30) + 30, _bell(1.5 * least), nearness)
        if dates.calendar.has_weekdays:
            yield Term(0.05, lasting, day, _bell(12, 366), ~dates.is_day_off)

    def _holidays(self) -> Iterator[Term]:
        dates, (names, offsets) = self.dates, self.dates.nearest_holiday
        names = names % len(_GAPS)
        if not dates.calendar.has_weekdays:
            weeks = np.rint(offsets / 7).astype(int).clip(-2, 2)
            yield Term(0.1, 1.0, (3 * names + weeks) % len(_GAPS), _SAME, np.abs(weeks) < 2)
            return
        is_near, places = np.abs(offsets) <= NEAR_HOLIDAY, offsets.clip(-4, 4) + 4
        is_beside = is_near & ~dates.is_holiday
        yield Term(0.3, 1.0, dates.weekday >= 5, _SAME, dates.is_holiday)
        yield Term(0.3, 1.0, names, _SAME, dates.is_holiday)
        yield Term(0.3, self._fading(0.3), weights=dates.is_holiday)
        yield Term(0.03, 1.0, 2 * places + dates.is_day_off, _SAME, is_beside)
        yield Term(0.03, 1.0, (9 * names + places) % len(_GAPS), _bell(1.5), is_beside)
        yield Term(0.3, weights=dates.is_bridge)

    def _flag(self, x: np.ndarray) -> Iterator[Term]:
        yield Term(0.3, weights=x)
        yield Term(0.05, self._fading(20), weights=x)
        if self.is_within_day:
            yield Term(0.1, self._time_of_day(2.5), weights=x)
        else:
            beside = np.convolve(x, [1, 0, 2], "same").astype(int) * (x == 0)
            yield Term(0.03, 1.0, beside, _SAME, beside > 0)
            if self.dates.calendar.has_weekdays:
                yield Term(0.03, 1.0, self.dates.weekday, _SAME, x)

    def _covariate(self, x: np.ndarray, seen: int) -> Iterator[Term]:
        x = ((x - x[:seen].mean()) / (x[:seen].std() or np.inf)).clip(-4, 4)
        codes = np.rint((x + 4) * _BINS / 8).astype(int)
        yield Term(0.1, weights=x)
        yield Term(0.02, self._fading(7 if self.is_within_day else 60), weights=x)
        yield Term(0.05, 1.0, codes, _bell(_BINS / 8))
        if self.is_within_day:
            yield Term(0.02, self._time_of_day(2.5), codes, _bell(_BINS / 5))
        if self.dates.calendar.has_weekdays:
            width = max(self.dates.calendar.periods_a_day, 2)
            lately = np.convolve(
                np.append(np.full(width, x[0]), x), np.ones(width) / width, "valid"
            )
            codes = np.rint((lately[:-1] + 4) * _BINS / 8).astype(int)
            yield Term(0.02, 1.0, codes, _bell(_BINS / 5))


def _bell(width: float, cycle: float | None = None) -> np.ndarray:
    gaps = np.sin(np.pi * _GAPS / cycle) * cycle / np.pi if cycle else _GAPS
    return np.exp(-0.5 * (gaps / width) ** 2)


@kernel
def _row(
    out: np.ndarray,
    i: int,
    by_lag: np.ndarray,
    codes: np.ndarray,
    by_gap: np.ndarray,
    weights: np.ndarray,
) -> None:
    """One term's covariance of period `i` with the first periods, but for its own weight."""
    lags, code = by_lag[len(by_lag) - 1 - i :], codes[i]
    for j in range(len(out)):
        out[j] = lags[j] * weights[j] * by_gap[np.uint32(abs(codes[j] - code))]


@kernel
def _add_up(
    variances: np.ndarray,
    by_lag: np.ndarray,
    codes: np.ndarray,
    by_gap: np.ndarray,
    weights: np.ndarray,
    seen: int,
) -> np.ndarray:
    matrix, buffer = np.zeros((codes.shape[1], seen)), np.empty(seen, np.float32)
    for i in range(len(matrix)):
        row, out = buffer[: i + 1], matrix[i]
        for k in range(len(variances)):
            if weights[k, i]:
                _row(row, i, by_lag[k], codes[k], by_gap[k], weights[k])
                size = variances[k] * weights[k, i]
                for j in range(len(row)):
                    out[j] += size * row[j]
    return matrix


@kernel
def _products(
    inverse: np.ndarray,
    solved: np.ndarray,
    by_lag: np.ndarray,
    codes: np.ndarray,
    by_gap: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    sums, buffer = np.zeros((2, len(codes))), np.empty(len(solved), np.float32)
    for i in range(len(solved)):
        row, given = buffer[: i + 1], inverse[i]
        for k in range(len(codes)):
            if weights[k, i]:
                _row(row, i, by_lag[k], codes[k], by_gap[k], weights[k])
                row[i] /= 2  # the other triangle is counted by doubling
                trace, fit = 0.0, 0.0
                for j in range(len(row)):
                    trace += given[j] * row[j]
                    fit += solved[j] * row[j]
                sums[0, k] += 2 * weights[k, i] * trace
                sums[1, k] += 2 * weights[k, i] * solved[i] * fit
    return sums
