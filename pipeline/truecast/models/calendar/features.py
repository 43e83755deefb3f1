"""Forecasting as a table: a row for each series, origin and step.

A row reads nothing after its origin but the calendar and the known covariates. Its target is how
far the value lies from a baseline, the recent level plus the weekly pattern, in typical errors.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from truecast.core.panel import Ragged
from truecast.models.calendar import running
from truecast.models.calendar.base import Targets
from truecast.models.calendar.running import decompose, lagged, medians, totals
from truecast.models.regressors.tabular import categories_of
from truecast.prepare.dates import Dates
from truecast.prepare.history import History

RATE, SLOW_RATE = 0.1, 0.03  # at which the weekly pattern is smoothed
YEARS = 4
STANDS_OUT = 3  # typical errors
MOST_DETAILED = 12  # with more covariates than this, each gets fewer columns
FEWEST_FOR_CURVE = 8  # distinct values of a covariate


class Covariates(NamedTuple):
    """What the table makes of them, settled once for all the series."""

    categories: dict[str, pd.Index]
    curved: list[str]  # those whose effect need not be linear

    @classmethod
    def of(cls, sample: History) -> Self:
        known, rows = sample.panel.known, np.arange(len(sample))
        seen = {name: x.cut(rows, 0, sample.y.lengths).values for name, x in known.items()}
        curved = [name for name, x in seen.items() if len(pd.unique(x)) > FEWEST_FOR_CURVE]
        return cls(categories_of(sample.panel), curved[:MOST_DETAILED])


@dataclass(frozen=True)
class Table:
    amounts: np.ndarray  # by column and row: what the target may be proportional to
    traits: np.ndarray  # what may change those proportions: the step first, and categories last
    baselines: np.ndarray
    scales: np.ndarray
    actuals: np.ndarray

    @classmethod
    def of(cls, history: History, values: Ragged, targets: Targets, covariates: Covariates) -> Self:
        """`values` are the history's, on the scale that the model works on."""
        rows = _Rows(history, values, targets)
        amounts = [*rows.recent(), *rows.seasonal(), *rows.holidays(), *rows.earlier_years()]
        traits = [*rows.traits()]
        for own_amounts, own_traits in rows.covariates(covariates.curved):
            amounts, traits = amounts + own_amounts, traits + own_traits
        traits += rows.static(covariates.categories)
        scaled = (np.array(amounts) / rows.scale).astype(np.float32)
        actuals = rows.at(rows.values, rows.goals)
        baselines = rows.baseline + rows.own_effect
        return cls(scaled, np.array(traits, np.float32), baselines, rows.scale, actuals)

    @property
    def targets(self) -> np.ndarray:
        return (self.actuals - self.baselines) / self.scales

    @property
    def features(self) -> np.ndarray:
        return np.ascontiguousarray(np.concatenate([self.amounts, self.traits]).T)


class _Rows:
    """Series lie in the rows of matrices, with their last values in one column."""

    def __init__(self, history: History, values: Ragged, targets: Targets) -> None:
        self.history, self.rows, self.steps = history, targets.rows, targets.steps
        calendar, lengths = history.panel.calendar, history.y.lengths
        self.day, self.week = calendar.periods_a_day, calendar.periods_a_week
        self.month, self.year = max(4 * self.week, 8), calendar.periods_a_year
        self.seen, self.dates = int(lengths.max()), Dates.of(history.panel, history.horizon)
        self.width = self.seen + history.horizon
        self.now = targets.origins + (self.seen - lengths)[self.rows]
        self.goals = self.now + self.steps
        # The latest columns that were at the goal's time of day, and of the week.
        self.same_time, self.same_phase = (
            self.goals + -self.steps // cycle * cycle for cycle in (self.day, self.week)
        )
        self.firsts = history.panel.ends + 1 - self.seen - self.dates.first  # among the dates
        self.places = self.goals + self.firsts[self.rows]

        self.values, self.is_holiday = self.matrix(values), self.dated(self.dates.is_holiday)
        self.ordinary = np.where(self.is_holiday, np.nan, self.values)
        self.pattern, self.levels = decompose(self.ordinary, self.week, self.month, RATE)
        self.slow_pattern, _ = decompose(self.ordinary, self.week, self.month, SLOW_RATE)
        self.adjusted = self.values - lagged(self.pattern, self.week)
        self.errors = self.adjusted - lagged(self.levels, 1)
        self.sums = totals(np.where(self.is_holiday, np.nan, self.adjusted))
        self.sizes = totals(np.abs(self.errors))

        self.level = self.at(self.levels, self.now)
        self.season = self.at(self.pattern, self.same_phase)
        self.baseline = self.level + self.season
        lately, always = (self.mean(self.sizes, self.now, n) for n in (8 * self.month, self.width))
        self.scale = np.where(always > 1e-12, np.fmax(lately, always / 4), np.nan)

    def matrix(self, x: Ragged) -> np.ndarray:
        return x.window(np.arange(len(x)), self.history.y.lengths - self.seen, self.width)

    def dated(self, by_date: np.ndarray) -> np.ndarray:
        return by_date.take(self.firsts[:, None] + np.arange(self.width), mode="clip")

    def at(self, x: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return running.values_at(x, self.rows, columns)

    def mean(self, sums: np.ndarray, lasts: np.ndarray, width: int) -> np.ndarray:
        return running.window_means(sums, self.rows, lasts, width)

    def recent(self) -> Iterator[np.ndarray]:
        days, months = self.day * np.array([1, 2, 4]), self.month * np.array([2, 4, 13])
        for width in sorted({1, 2, 4, *days, self.week, 2 * self.week, *months}):
            yield self.mean(self.sums, self.now, width) - self.level
        yield self.level - self.at(self.levels, self.now - self.month)

    def seasonal(self) -> Iterator[np.ndarray]:
        """The goal's time in the latest weeks, and in the latest days."""
        if self.week > 1:
            lags = self.week * np.arange(4)[:, None]
            weeks = np.array([self.at(self.ordinary, then) for then in self.same_phase - lags])
            yield from (each - self.baseline for each in (*weeks[:2], medians(weeks)))
            yield self.season
            yield self.at(self.slow_pattern, self.same_phase) - self.season
        if self.day > 1:
            lags = self.day * np.arange(7)[:, None]
            days = np.array([self.at(self.adjusted, then) for then in self.same_time - lags])
            yield from (each - self.level for each in (*days[:2], medians(days)))
            for then in (self.same_time, self.now):
                yield self.at(self.values, then) - self.baseline
            for then in (self.same_time - 1, np.minimum(self.same_time + 1, self.now)):
                yield self.at(self.adjusted, then) - self.level

    def holidays(self) -> Iterator[np.ndarray]:
        """On one: what a Sunday does, and what the series' holidays have done."""
        if self.dates.holidays and self.week > 1:
            is_holiday, weekday = (
                self.dates.is_holiday[self.places],
                self.dates.weekday[self.places],
            )
            sunday = self.at(self.pattern, self.same_phase - (weekday + 1) * self.day % self.week)
            yield np.where(is_holiday, sunday - self.season, 0)
            yield np.where(is_holiday, self.usual_effect, 0)
            yield self.own_effect

    @cached_property
    def own_effect(self) -> np.ndarray:
        """On a holiday, as much as it stood out from the others in each of its earlier years.

        One series has too few of them for a model to learn that, so it is taken as given.
        """
        if not (self.dates.holidays and self.week > 1):
            return np.zeros(len(self.rows))
        effects = self.years[:, 0] - np.nan_to_num(self.usual_effect)
        agreed = np.fmin.reduce(effects).clip(0) + np.fmax.reduce(effects).clip(max=0)
        is_sure = (np.isfinite(effects).sum(axis=0) > 1) & (
            np.abs(agreed) > STANDS_OUT * self.scale
        )
        return np.where(is_sure & self.dates.is_holiday[self.places], agreed, 0)

    @cached_property
    def usual_effect(self) -> np.ndarray:
        """That of the series' holidays so far."""
        effects = totals(np.where(self.is_holiday, self.errors, np.nan))
        return self.mean(effects, self.now, self.width)

    @cached_property
    def years(self) -> np.ndarray:
        everything = totals(self.adjusted)
        return np.array([[*self._year(back, everything)] for back in range(1, YEARS + 1)])

    def earlier_years(self) -> Iterator[np.ndarray]:
        """Last year's, and the median of several."""
        years = self.years
        usual = [*map(medians, np.ascontiguousarray(years.swapaxes(0, 1)))]
        yield from (*years[0], *usual)
        for day in (years[0, 0], usual[0]):  # one that stood far out is more likely to again
            yield day - day.clip(-STANDS_OUT * self.scale, STANDS_OUT * self.scale)

    def _year(self, back: int, everything: np.ndarray) -> Iterator[np.ndarray]:
        """What the like day did, and the week and the month around it, from the level then."""

        def around(sums: np.ndarray, middles: np.ndarray, width: int) -> np.ndarray:
            means = self.mean(sums, np.minimum(middles + width // 2, self.now), width)
            return np.where(middles <= self.now, means, np.nan)

        dates, lag = self.dates, round(back * self.year)
        like = dates.place_of(dates.like_day(back))[self.places] - self.firsts[self.rows]
        like[like + self.firsts[self.rows] < 0] = -1
        same_weekday = self.goals - round(lag / self.week) * self.week
        level = self.at(self.levels, self.now - lag)
        month = around(self.sums, self.goals - lag, self.month)
        yield around(everything, like, 1 + self.day // 8 * 2) - month
        yield around(everything, same_weekday, 1) - month
        yield around(self.sums, like, max(self.week, 3)) - month
        yield month - level
        yield month - self.level
        yield self.mean(self.sums, self.now - lag, max(self.week, 2)) - level

    def traits(self) -> Iterator[np.ndarray]:
        yield from (self.steps, self.level, np.log(self.scale))
        for width in (max(self.week, 4), self.month):
            yield self.mean(self.sizes, self.now, width) / self.scale
        dates = self.dates
        columns = [dates.day_of_year, dates.day_of_month]
        columns += [away.clip(-15, 10) for away in dates.days_from_moving_holidays]
        if self.week > 1:
            columns += [dates.weekday, dates.is_day_off + dates.is_bridge / 2]
        if self.day > 1:
            columns += [dates.minute]
        if dates.holidays:
            columns += [dates.days_since_holiday.clip(0, 8), dates.days_until_holiday.clip(0, 15)]
        yield from (column[self.places] for column in columns)

    def covariates(self, curved: list[str]) -> Iterator[tuple[list[np.ndarray], list[np.ndarray]]]:
        panel = self.history.panel
        is_detailed = len(panel.known) + len(panel.past) <= MOST_DETAILED
        for name, column in (panel.known | panel.past).items():
            x = self.matrix(column)
            yield self._covariate(x, name in panel.known, is_detailed)
            if name in curved:  # the series' own response to it, by quarter of the day, is one too
                y = self.ordinary - lagged(self.slow_pattern, self.week)
                quarters, horizon = self.dated(self.dates.minute // 360), self.history.horizon
                curve = running.response(y, x, quarters, self.seen, horizon, 1 / self.year)
                yield self._covariate(curve, True, is_detailed)

    def _covariate(
        self, x: np.ndarray, is_known: bool, is_detailed: bool
    ) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """It is taken apart as the series is, so that only what is unusual in it counts."""
        now, day, is_given = self.now, self.day, ~np.isnan(self.ordinary)
        pattern, levels = decompose(np.where(is_given, x, np.nan), self.week, self.month, RATE)
        adjusted, level = x - lagged(pattern, self.week), self.at(levels, now)
        errors, sums = np.where(is_given, adjusted - lagged(levels, 1), np.nan), totals(adjusted)
        variance, covariance = (
            self.mean(totals(errors * other), now, 26 * self.month)
            for other in (errors, self.errors)
        )
        variance[variance <= 1e-20 * level**2] = np.inf
        slope, unit = covariance / variance, self.scale / np.sqrt(variance)
        lately = [self.mean(sums, now, width) - level for width in (day, max(self.week, 3))]
        if not is_known:
            return [each * unit for each in lately], []
        value, usual = self.at(x, self.goals), level + self.at(pattern, self.same_phase)
        if not is_detailed:
            return [(value - usual) * slope], [value]
        changes = [value - usual, self.at(x, self.same_phase) - usual, *lately]
        beside = (self.goals - day, np.minimum(self.goals + day, self.width - 1))
        traits = [value, *(self.at(x, columns) - value for columns in beside)]
        if day > 1:
            changes += [self.at(adjusted, then) - level for then in (self.same_time, now)]
            changes += [self.mean(sums, self.goals, day // 2) - level]
            traits += [self.mean(totals(x), self.goals, day), level]
        return [(value - usual) * unit, *(each * slope for each in changes)], traits

    def static(self, categories: dict[str, pd.Index]) -> list[np.ndarray]:
        """An unseen category is -1, which LightGBM takes as missing."""
        static = self.history.panel.static
        numbers = [x for name, x in static.items() if name not in categories]
        codes = [kinds.get_indexer(static[name]) for name, kinds in categories.items()]
        return [x[self.rows] for x in (*numbers, *codes)]
