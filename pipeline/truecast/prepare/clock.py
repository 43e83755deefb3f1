"""A history on the local clock, where every day has the same hours however the clocks change."""

from dataclasses import dataclass, replace

import numpy as np

from truecast.core.calendar import Calendar
from truecast.core.panel import Ragged, ranges
from truecast.prepare.history import History


@dataclass(frozen=True)
class WallClock:
    """Each series keeps its length and its last value. Those on another time move by the change."""

    history: History

    @property
    def applies(self) -> bool:
        calendar = self.history.panel.calendar
        return bool(calendar.timezone) and calendar.unit == "minute" and calendar.stride <= 60

    def from_end(self, rows: np.ndarray, periods: np.ndarray) -> np.ndarray:
        """How many periods the clock shows from each series' end."""
        ends = self.history.panel.ends
        if not self.applies:
            return periods - ends[rows]
        return periods + self._shifts(periods) - (ends + self._shifts(ends))[rows]

    def steps(self) -> np.ndarray:
        """For each series and real step, the column of a forecast made on the clock."""
        history, rows = self.history, np.arange(len(self.history))[:, None]
        steps = self.from_end(rows, history.panel.ends[rows] + 1 + np.arange(history.horizon))
        steps -= history.season * (steps > max(history.horizon, history.season))  # the day before
        return steps.clip(1, history.horizon) - 1

    def view(self) -> History:
        history, panel, calendar = self.history, self.history.panel, self.history.panel.calendar
        if not self.applies:
            return history
        rest = int(_offsets(calendar, panel.ends[:1])[0]) % calendar.stride
        local = replace(
            panel,
            calendar=replace(calendar, timezone=None, phase=calendar.phase + rest),
            starts=panel.starts + self._shifts(panel.ends),
            y=self._moved(panel.y),
            past={name: self._moved(x) for name, x in panel.past.items()},
            known={name: self._moved(x) for name, x in panel.known.items()},
        )
        y, is_filled = self._moved(history.y), self._moved(history.is_filled)
        longer = history.longer and WallClock(history.longer).view()
        return replace(history, panel=local, y=y, is_filled=is_filled, longer=longer)

    def _moved(self, x: Ragged) -> Ragged:
        panel = self.history.panel
        moves = x.spread(self._shifts(panel.ends)) - self._shifts(ranges(panel.starts, x.lengths))
        places = np.arange(len(moves)) + moves
        # Nothing crosses the series' end, in either direction.
        firsts, seen = x.spread(x.offsets[:-1]), x.spread(x.offsets[:-1] + panel.y.lengths)
        lasts = np.where(places - moves < seen, seen, x.spread(x.offsets[1:])) - 1
        return x.with_values(x.values[places.clip(firsts, lasts)])

    def _shifts(self, periods: np.ndarray) -> np.ndarray:
        calendar, first = self.history.panel.calendar, periods.min()
        offsets = _offsets(calendar, np.arange(first, periods.max() + 1))
        return (offsets // calendar.stride)[periods - first]


def _offsets(calendar: Calendar, periods: np.ndarray) -> np.ndarray:
    """From UTC, in minutes."""
    dates = calendar.dates(periods)
    return (dates.tz_localize(None).values - dates.values).astype("m8[m]").astype(np.int64)
