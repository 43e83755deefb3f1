"""What the combiner knows of a series at a step. Only its size depends on its units."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from truecast.core.kernels import kernel
from truecast.ensemble.location_scale import LocationScale
from truecast.models.forecast import Forecast
from truecast.prepare.history import History

CATEGORY_BITS = 6
SPREADS_SHOWN = 5  # of the first members


def describe(history: History, scaling: LocationScale, forecasts: list[Forecast]) -> np.ndarray:
    """Float32 features by series and step, with long tails tamed and the unknown at zero."""
    with np.errstate(all="ignore"):
        columns = [
            *scaling.standardise(*_reference_values(history, forecasts)),
            *_errors(history, scaling, forecasts),
            *_traits(history),
            *_covariates(history, scaling),
            np.log(_mean(np.abs(history.y.tail(3 * max(history.season, 4))))) / 3,
        ]
        features = np.empty((len(columns), *scaling.location.shape), np.float32)
        for feature, column in zip(features, columns, strict=True):
            feature[:] = column
    for feature in features[:-1]:  # a change of units only shifts the last
        np.log(_exp_arcsinh(feature.ravel()), out=feature.ravel())
    np.nan_to_num(features[-1], copy=False, posinf=0, neginf=0)
    return np.moveaxis(features, 0, -1)


@kernel
def _exp_arcsinh(values: np.ndarray) -> np.ndarray:
    """In place, and 1 for the unknown. NumPy has SIMD for logs on more processors than arcsinh."""
    one, most = np.float32(1), np.float32(1e18)
    for i in range(len(values)):
        size = min(abs(values[i]), most)
        grown = size + np.sqrt(size * size + one)
        grown = grown if values[i] >= 0 else one / grown
        values[i] = grown if np.isfinite(values[i]) else one
    return values


def _reference_values(history: History, forecasts: list[Forecast]) -> Iterator[np.ndarray]:
    """Values that the future may lie near: the members' medians, and parts of the past."""
    for forecast in forecasts:
        yield forecast.median
        yield from forecast.alternatives
    y, span = history.y, max(history.season, 4)
    recent = y.tail(3 * span)
    for lag in (2, 3):
        yield recent[:, [-lag]]
    for part in (recent[:, -3:], recent[:, -2 * span : -span], recent):
        yield _mean(part)
    yield np.fmin.reduce(recent[:, -span:], axis=1, keepdims=True)
    yield np.fmax.reduce(recent[:, -span:], axis=1, keepdims=True)
    yield y.reduce(np.add)[:, None] / y.lengths[:, None]
    yield y.reduce(np.maximum)[:, None]
    yield history.floor[:, None]
    for cycle in history.panel.calendar.cycles[:2]:
        yield from _earlier_cycles(history, round(cycle))


def _earlier_cycles(history: History, cycle: int) -> Iterator[np.ndarray]:
    """The same point of earlier seasonal cycles: as it was, and moved to today's level."""
    past, phases = history.y.tail(4 * cycle), np.arange(history.horizon) % cycle
    span = min(cycle, max(history.season, 3))
    level, last = past[:, -span:].mean(axis=1, keepdims=True), past[:, -1:]
    for back in (1, 2, 3):
        start = (4 - back) * cycle
        then = past[:, start + phases]
        yield then
        for now, before in [(level, past[:, start - span : start]), (last, past[:, [start - 1]])]:
            before = before.mean(axis=1, keepdims=True)
            yield np.where(history.is_log[:, None], then * now / before, then + now - before)


def _errors(
    history: History, scaling: LocationScale, forecasts: list[Forecast]
) -> Iterator[np.ndarray]:
    """The first member's latest errors, and how large errors and changes have been, in units."""
    lead, span = forecasts[0], max(history.season, 4)
    unit = scaling.scale * np.where(scaling.is_log, np.exp(scaling.location), 1)
    recent = history.y.tail(3 * span + 1)
    sizes = [np.abs(np.diff(recent)), np.abs(recent[:, span:] - recent[:, :-span])]
    errors = recent[:, 1:] * np.nan if lead.residuals is None else lead.residuals.tail(3 * span)
    yield from (errors[:, [-lag]] / unit for lag in (1, 2, 3))
    yield _mean(errors[:, -span:]) / unit
    yield _mean(errors * errors * errors) / (unit * unit * unit)
    by_cycle = np.abs(errors).reshape(len(history), 3, span)
    yield _mean(by_cycle)[:, 0, np.arange(history.horizon) % span] / unit
    sizes += [np.abs(errors), np.abs(errors[:, -3:])]
    spreads = [_mean(part) for size in sizes for part in (size, size[:, -span:])]
    spreads += [forecast.spread for forecast in forecasts[:SPREADS_SHOWN]]
    yield from (np.log((spread / unit).astype(np.float32) + 0.01) for spread in spreads)
    yield np.log(scaling.scale / scaling.scale[:, :1])
    yield np.log(unit / _mean(np.abs(recent[:, -span:])))


def _traits(history: History) -> Iterator[np.ndarray]:
    steps, span = np.arange(1, history.horizon + 1), max(history.season, 4)
    yield np.log(steps)
    yield steps / history.horizon
    tests, y = history.stationarity, history.y
    zeros = y.tail(2 * span) == 0
    outliers = y.with_values(y.values != history.cleaned.values)
    for trait in (
        np.log(np.minimum(history.ages, 2 * span)),  # past that, age would only tell the date
        history.is_log,
        tests.seasonal_strength,
        tests.adf_statistic,
        zeros[:, -3:].mean(axis=1),
        zeros[:, -span:].mean(axis=1),
        y.with_values(y.values == 0).reduce(np.add) / y.lengths,
        np.cumprod(zeros[:, ::-1], axis=1).mean(axis=1),
        10 * outliers.reduce(np.add) / y.lengths,
    ):
        yield trait[:, None]


def _covariates(history: History, scaling: LocationScale) -> Iterator[np.ndarray]:
    """Each against its own recent past, so that series can share what it means."""
    panel, span, rows = history.panel, max(history.season, 4), np.arange(len(history))
    relative_unit = scaling.scale / np.where(scaling.is_log, 1, np.abs(scaling.location))
    for name, column in (panel.known | panel.past).items():
        values = column.window(rows, history.y.lengths - 2 * span, 2 * span + history.horizon)
        before, ahead = values[:, : 2 * span], values[:, 2 * span :]
        size = np.sqrt(_mean((values - _mean(values)) ** 2))
        yield (before[:, -1:] - _mean(before)) / size
        if name in panel.known:
            yield (ahead - _mean(before)) / size
            yield 3.0 * (ahead == 0)
            yield 3.0 * (ahead == 0) - 3 * (before[:, -1:] == 0)
            # A change by some share moves the series by some share: this many units.
            for then in (
                _mean(before[:, -3:]),
                before[:, span + np.arange(history.horizon) % span],
            ):
                yield 5 * np.log(ahead / then) / relative_unit
    for labels in panel.static.values():
        if labels.dtype.kind == "f":
            yield labels[:, None]
        else:  # a category is told by a few bits of its hash
            codes = pd.util.hash_array(labels.astype(object))[:, None]
            yield from (codes >> np.uint64(bit) & np.uint64(1) for bit in range(CATEGORY_BITS))


def _mean(values: np.ndarray) -> np.ndarray:
    """Along the second axis, of the values that are there."""
    rows = np.ascontiguousarray(np.moveaxis(values, 1, -1), float)
    return _means(rows.reshape(-1, values.shape[1])).reshape(len(values), 1, *values.shape[2:])


@kernel
def _means(rows: np.ndarray) -> np.ndarray:
    means = np.empty(len(rows))
    for row in range(len(rows)):
        total, count = 0.0, 0.0
        for value in rows[row]:
            total += 0.0 if np.isnan(value) else value
            count += not np.isnan(value)
        means[row] = total / count
    return means
