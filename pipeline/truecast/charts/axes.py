"""The range of an axis, and round places to label on it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from truecast.core.wording import number, percent

_MOST_TICKS = 5
# Places for dates, finest first: NumPy's unit, how many of it, and their format.
_DATE_STEPS = [
    *(("m", count, "%H:%M") for count in (1, 5, 15, 30)),
    *(("h", count, "%a %H:%M") for count in (1, 3, 6, 12)),
    *(("D", count, "%-d %b") for count in (1, 2, 4, 7, 14)),
    *(("M", count, "%b %Y") for count in (1, 2, 3, 6)),
    *(("Y", count, "%Y") for count in (1, 2, 5, 10, 20, 50, 100, 500, 2500)),
]
_MINUTES = {"m": 1, "h": 60, "D": 1440, "M": 30.5 * 1440, "Y": 365.25 * 1440}


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str] = field(default_factory=dict)
    title: str = ""

    def place(self, values: ArrayLike) -> np.ndarray:
        """From 0 at the low end to 1 at the high end."""
        return (np.asarray(values, float) - self.low) / (self.high - self.low)

    def titled(self, title: str) -> Axis:
        return replace(self, title=title)


def numbers(*values: ArrayLike) -> Axis:
    """An axis that holds all the values, and ends on round ones."""
    held = np.concatenate([np.ravel(np.asarray(part, float)) for part in values])
    held = held[np.isfinite(held)]
    low, high = (float(held.min()), float(held.max())) if len(held) else (0, 0)
    if math.isclose(low, high):
        low, high = min(0, 2 * low), max(0, 2 * high) or float(not low)
    step = _round_step((high - low) / (_MOST_TICKS - 0.5))
    ticks = [step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
    return Axis(ticks[0], ticks[-1], dict(zip(ticks, _compact(ticks), strict=True)))


def shares(*values: ArrayLike) -> Axis:
    axis = numbers(*values)
    return replace(axis, ticks={tick: percent(tick) for tick in axis.ticks})


def counts(first: int, last: int) -> Axis:
    step = int(_round_step(max((last - first) / (_MOST_TICKS + 1), 1)))
    ticks = range(math.ceil(first / step) * step, last + 1, step)
    return Axis(first - 0.5, last + 0.5, {tick: f"{tick:,}" for tick in ticks})


def dates(moments: np.ndarray) -> Axis:
    """Dates by their position, so that weekends and clock changes leave no holes."""
    last = len(moments) - 1
    if moments.dtype.kind == "i":  # numbered steps
        ticks = counts(moments[0], moments[-1]).ticks
        places = np.interp(list(ticks), moments, np.arange(len(moments))).tolist()
        return Axis(-(not last), max(last, 1), dict(zip(places, ticks.values(), strict=True)))
    minutes = (moments[-1] - moments[0]) / np.timedelta64(1, "m")
    if not last:
        return Axis(-1, 1, {0: f"{moments[0].item():%-d %b %Y}"})
    # Months differ in length, so a step may be a little shorter than the data's own.
    least = max(minutes / _MOST_TICKS, 0.9 * minutes / last)
    unit, count, form = next(s for s in _DATE_STEPS if _MINUTES[s[0]] * s[1] >= least)
    before = moments[0] - (moments[1] - moments[0])
    spans = np.append(before, moments).astype(f"datetime64[{unit}]").astype(np.int64) // count
    starts = np.flatnonzero(np.diff(spans))
    return Axis(0, last, {int(start): moments[start].item().strftime(form) for start in starts})


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def _compact(values: list[float]) -> list[str]:
    """Evenly spaced values in one unit, such as 0, 0.5M and 1M."""
    size = max(map(abs, values))
    power = min(int(math.log10(size) // 3), 4) if size >= 10_000 else 0
    suffix = ("", "k", "M", "B", "T")[power]
    return [number(value / 1000**power, "z,.12g") + suffix * bool(value) for value in values]
