"""Listed events: smoothed out of the past, and put back on their future dates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from truecast.core.panel import Panel, Ragged

PREFIX = "event:"  # of the known covariates that mark an event's dates


@dataclass(frozen=True)
class Effect:
    """What to do to a forecast of the ordinary series, by series and step."""

    gain: np.ndarray
    lift: np.ndarray

    @classmethod
    def none(cls, count: int, horizon: int) -> Effect:
        return cls(np.ones((count, horizon)), np.zeros((count, horizon)))

    @classmethod
    def closing(cls, is_closed: np.ndarray) -> Effect:
        return cls(1.0 - is_closed, np.zeros(is_closed.shape))

    @property
    def is_closed(self) -> np.ndarray:
        return (self.gain == 0) & (self.lift == 0)

    def take(self, rows: np.ndarray) -> Effect:
        return Effect(self.gain[rows], self.lift[rows])

    def then(self, outer: Effect) -> Effect:
        return Effect(self.gain * outer.gain, outer.apply(self.lift))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """`values` may have a last axis of quantiles."""
        axes = (..., *[None] * (values.ndim - 2))
        applied = values * self.gain[axes]
        applied += self.lift[axes]
        return applied

    def remove(self, values: np.ndarray) -> np.ndarray:
        axes = (..., *[None] * (values.ndim - 2))
        return (values - self.lift[axes]) / np.where(self.gain > 0, self.gain, np.nan)[axes]


def smooth_events(
    panel: Panel, horizon: int, given: dict[str, str], fill: Callable[[Ragged], Ragged]
) -> tuple[Ragged, Ragged, Effect]:
    """The series with its events as gaps, the same filled, and the effect of the events to come.

    An effect is the one `given`, or else how far the event's past dates stood from their fill.
    """
    y, rows = panel.y, np.arange(len(panel))
    marks = {name.removeprefix(PREFIX): x for name, x in panel.known.items() if is_event(name)}
    effect = Effect.none(len(panel), horizon)
    if not marks:
        return y, fill(y), effect
    past = {name: x.cut(rows, 0, y.lengths).values > 0 for name, x in marks.items()}
    masked = y.with_values(np.where(np.any(list(past.values()), axis=0), np.nan, y.values))
    is_all_event = np.isnan(masked.reduce(np.fmax))
    ordinary = fill(y.with_values(np.where(y.spread(is_all_event), y.values, masked.values)))
    overlaps = np.sum(list(past.values()), axis=0)  # events that coincide share what happened
    for name, x in marks.items():
        stated = _parse(given[name]) if name in given else None
        share, amount = stated or _measure(y, ordinary, past[name], overlaps)
        comes = x.window(rows, y.lengths, horizon) > 0
        effect = effect.then(Effect(1 + comes * share, comes * amount))
    return masked, ordinary, effect


def is_event(covariate: str) -> bool:
    return covariate.startswith(PREFIX)


def _parse(text: str) -> tuple[float, float]:
    """`+30%` is a share of the forecast, and `-120` an amount."""
    return (float(text[:-1]) / 100, 0.0) if text.endswith("%") else (0.0, float(text))


def _measure(
    y: Ragged, ordinary: Ragged, dates: np.ndarray, overlaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As a share for a series that is always positive, and as an amount for any other."""
    seen = dates & ~np.isnan(y.values)
    parts = ((y.values - ordinary.values) / np.maximum(overlaps, 1), ordinary.values, 1.0)
    excess, usual, count = (y.with_values(np.where(seen, x, 0)).reduce(np.add) for x in parts)
    is_share = ordinary.reduce(np.minimum) > 0
    size = (excess / np.where(count > 0, np.where(is_share, usual, count), 1))[:, None]
    return np.maximum(size * is_share[:, None], -1), size * ~is_share[:, None]
