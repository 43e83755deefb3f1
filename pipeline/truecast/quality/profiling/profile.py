"""The tables that expectations address, each computed when first asked for."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from truecast.core.calendar import DAY
from truecast.core.panel import Panel, Ragged
from truecast.core.settings import QualitySettings
from truecast.prepare.stockouts import demand_of
from truecast.quality.profiling.alignment import Alignment
from truecast.quality.profiling.blocks import Columns, blocks, measure
from truecast.quality.profiling.changes import changes_since, volume_change
from truecast.quality.profiling.losses import latest_date, lost_values
from truecast.quality.profiling.outliers import outlier_ratio
from truecast.quality.profiling.rows import at, carried_forward, faint_level
from truecast.quality.profiling.shifts import level_shift
from truecast.quality.profiling.stuck import stuck_run


@dataclass(frozen=True)
class Profile:
    panel: Panel
    earlier: Panel | None  # what the last published run read
    settings: QualitySettings
    watched_since: datetime | None
    are_sums: bool = False  # each value was added up from rows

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
    def demand(self) -> Ragged:
        """The values that may look wrong: a stock-out that is marked is no surprise."""
        return demand_of(self.panel)

    @cached_property
    def series(self) -> pd.DataFrame:
        frame = measure(self.panel, self._measure_series)
        return frame.assign(**{k: v for k, v in self.panel.keys.items() if k not in frame})

    @cached_property
    def pair(self) -> Alignment | None:
        return None if self.earlier is None else Alignment(self.earlier, self.panel)

    @cached_property
    def losses(self) -> pd.DataFrame | None:
        if self.pair is None:
            return None
        return pd.DataFrame([latest_date(self.pair) | lost_values(self.pair, self.are_sums)])

    @cached_property
    def previous(self) -> pd.DataFrame | None:
        return None if self.pair is None else changes_since(self.pair, self.settings.max_revision)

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

    def _measure_series(self, rows: np.ndarray, y: np.ndarray) -> Columns:
        ends, lengths = self.panel.ends[rows], self.panel.y.lengths[rows]
        behind, gaps = self.latest - ends, lengths - (~np.isnan(y)).sum(axis=1)
        columns = {
            "first_ds": self.panel.starts[rows],
            "last_ds": ends,
            "length": lengths,
            "last_y": y[:, -1].copy(),
            "min_y": np.fmin.reduce(y, axis=1),
            "max_y": np.fmax.reduce(y, axis=1),
            "has_faded": np.abs(y[:, -1]) <= faint_level(y),
            "observed": lengths - gaps,
            "gaps": gaps,
            "gap_share": gaps / lengths * (gaps > 1),
            # A series that ended long ago is history, not news.
            "periods_behind": behind * (behind <= np.maximum(self.recent, lengths // 2)),
        }
        y = self.demand.tail(y.shape[1], rows) if self.panel.stockouts else y
        found = {
            ("stuck", "run"): stuck_run(y),
            ("outlier", "ratio"): outlier_ratio(y, self.panel.calendar.cycles),
            ("shift", "factor"): level_shift(y, self.panel.calendar.season, self.recent),
        }
        for (name, unit), (score, start) in found.items():
            columns[f"{name}_{unit}"] = score
            columns[f"{name}_ds"] = ends + start + 1 - y.shape[1]
            columns[f"{name}_y"] = at(y, start)
        return columns

    def _total_shift(self) -> dict[str, object]:
        """The total shows a step that noise hides in each series. Its members stay the same."""
        panel, width = self.panel, int(np.median(self.panel.y.lengths))
        is_member = (panel.ends == self.latest) & (panel.y.lengths >= width)
        total = np.zeros((1, width))
        for rows in blocks(panel) if is_member.sum() > 1 else ():
            total += np.nansum(
                carried_forward(self.demand.tail(width, rows[is_member[rows]])), axis=0
            )
        with np.errstate(all="ignore"):
            (factor,), (start,) = level_shift(total, panel.calendar.season, self.recent)
        return {
            "total_shift": factor,
            "total_ds": panel.calendar.labels(np.array([self.latest + start + 1 - width]))[0],
            "total_before": total[0, start - 1],
            "total_after": total[0, start],
        }


def _in_utc(date: pd.Timestamp) -> pd.Timestamp:
    return date if date.tz else date.tz_localize("UTC")
