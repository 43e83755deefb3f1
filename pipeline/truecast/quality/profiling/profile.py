"""The tables that expectations address, each computed when first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial

import numpy as np
import pandas as pd

from truecast.core.calendar import DAY
from truecast.core.panel import Panel
from truecast.core.settings import QualitySettings
from truecast.quality.checks import THRESHOLDS
from truecast.quality.profiling.alignment import Alignment
from truecast.quality.profiling.changes import changes_since, volume_change
from truecast.quality.profiling.division import Division
from truecast.quality.profiling.losses import count_losses, latest_date, lost_values
from truecast.quality.profiling.series import series_table, spans, total_of
from truecast.quality.profiling.shifts import level_shift


@dataclass(frozen=True)
class Profile:
    panel: Panel
    earlier: Panel | None  # what the last published run read
    settings: QualitySettings
    watched_since: datetime | None
    are_sums: bool = False  # each value was added up from rows
    division: Division | None = None

    @cached_property
    def latest(self) -> int:
        return int(self.panel.ends.max())

    @cached_property
    def recent(self) -> int:
        """How many periods count as the latest: a horizon's worth, or all that are new."""
        horizon = self.panel.calendar.default_horizon
        if self.earlier is None or self.earlier.calendar != self.panel.calendar:
            return horizon
        return max(horizon, self.latest - int(self.earlier.ends.max()))

    @cached_property
    def series(self) -> pd.DataFrame:
        frame = series_table(self.latest, self.recent, self.panel)
        return frame.assign(**{k: v for k, v in self.panel.keys.items() if k not in frame})

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The rows of `series` that are over some limit. The others pass every built-in check."""
        table = partial(series_table, self.latest, self.recent)
        return _joined(self._of_panels(partial(_suspects, self.settings, table)))

    @cached_property
    def pair(self) -> Alignment | None:
        return None if self.earlier is None else Alignment.of(self.earlier, self.panel)

    @cached_property
    def losses(self) -> pd.DataFrame | None:
        if self.pair is None:
            return None
        counts = self._of_pairs(partial(count_losses, self.are_sums), self.pair)
        return pd.DataFrame([latest_date(self.pair) | lost_values(self.pair, counts)])

    @cached_property
    def previous(self) -> pd.DataFrame | None:
        """Only the suspects, too."""
        table = partial(changes_since, max_revision=self.settings.max_revision)
        return self.pair and self._of_pairs(partial(_suspects, self.settings, table), self.pair)

    @cached_property
    def volume(self) -> pd.DataFrame | None:
        return None if self.pair is None else pd.DataFrame([volume_change(self.pair)])

    @cached_property
    def file(self) -> pd.DataFrame:
        calendar, latest = self.panel.calendar, np.array([self.latest])
        (last,), (next_due,) = calendar.labels(latest), calendar.dates(latest + 1)
        return pd.DataFrame(index=[0]).assign(
            last_ds=last,
            age_days=(datetime.now(UTC) - _in_utc(next_due)) / DAY,
            **self._total_shift(),
        )

    @property
    def observations(self) -> pd.DataFrame:
        labels = {**self.panel.keys, "unique_id": self.panel.ids}
        columns = {
            name: pd.Categorical(labels[name]).repeat(self.panel.y.lengths) for name in labels
        }
        dates = self.panel.calendar.labels(self.panel.periods)
        return pd.DataFrame({**columns, "ds": dates, "y": self.panel.y.values}, copy=False)

    @property
    def max_age_days(self) -> float | None:
        """The user's limit, or else one for data that was current while it was being watched."""
        if self.panel.calendar.unit == "step":
            return None
        if self.settings.max_age_days is not None or self.watched_since is None:
            return self.settings.max_age_days
        next_due, overdue = self.panel.calendar.dates(self.latest + np.array([1, 3]))
        grace = overdue - next_due + 4 * DAY  # two periods and a long weekend
        return grace / DAY if _in_utc(next_due) + grace >= self.watched_since else None

    def size_of(self, table: str) -> int:
        """How many rows it would have, if not only the suspects were kept."""
        return {"suspects": len(self.panel), "previous": len(self.earlier or ())}.get(table, 1)

    def _of_panels[T](self, work: Callable[[Panel], T]) -> list[T]:
        return self.division.of_panels(work) if self.division else [work(self.panel)]

    def _of_pairs(self, work: Callable[[Alignment], pd.DataFrame], pair: Alignment) -> pd.DataFrame:
        return _joined(self.division.of_pairs(work, pair) if self.division else [work(pair)])

    def _total_shift(self) -> dict[str, object]:
        """The total shows a step that noise hides in each series."""
        panel, width = self.panel, int(np.median(self.panel.y.lengths))
        total = np.zeros((1, width))
        if spans(self.latest, width, panel).sum() > 1:
            total += sum(self._of_panels(partial(total_of, self.latest, width)))
        with np.errstate(all="ignore"):
            (factor,), (start,) = level_shift(total, panel.calendar.season, self.recent)
        return {
            "total_shift": factor,
            "total_ds": panel.calendar.labels(np.array([self.latest + start + 1 - width]))[0],
            "total_before": total[0, start - 1],
            "total_after": total[0, start],
        }


def _suspects[T](
    settings: QualitySettings, table: Callable[[T], pd.DataFrame], of: T
) -> pd.DataFrame:
    rows = table(of)
    is_suspect = rows.filter(["found_id"]).isna().any(axis=1)
    for check in THRESHOLDS:
        if check.column in rows:
            is_suspect |= rows[check.column] > check.limit(settings)
    return rows[is_suspect]


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return pd.concat(filled).sort_values("unique_id", ignore_index=True)


def _in_utc(date: pd.Timestamp) -> pd.Timestamp:
    return date if date.tz else date.tz_localize("UTC")
