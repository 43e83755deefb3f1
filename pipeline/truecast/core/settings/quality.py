"""The settings of the quality gate."""

from typing import Any

from pydantic import Field

from truecast.core.settings.base import Section


class QualitySettings(Section):
    """What counts as bad data."""

    max_gap_share: float = Field(default=0.1, ge=0, le=1)
    """The share of a series' dates that may lack a value."""
    max_age_days: float | None = Field(default=None, ge=0)
    """How long ago the latest period may have ended. By default, only live feeds are checked."""
    max_periods_behind: int = Field(default=2, ge=0)
    """How many periods before the others a series may end."""
    max_stuck_run: int = Field(default=5, ge=1)
    """How many times in a row a series that rarely repeats itself may hold one value."""
    max_outlier_ratio: float = Field(default=6, ge=1)
    """How many times further from the median than the rest of its series a value may lie."""
    max_level_shift: float = Field(default=1.5, ge=1)
    """The factor by which a series, or the total, may take a step unlike any before."""
    max_revision: float = Field(default=0.01, ge=0)
    """The share by which a value may differ from the previous run's."""
    max_volume_change: float = Field(default=1.5, ge=1)
    """The factor by which the number or the size of values may differ from the previous run's."""
    max_lost_share: float = Field(default=0.2, ge=0, le=1)
    """The share of the values already published that a delivery may lack."""
    accept_loss: bool = False
    """Publish this one delivery even if it ends earlier, or lacks more than that."""
    tolerated_share: float = Field(default=0.05, ge=0, le=1)
    """The share of series that may pass a threshold on different dates. With 0, none may."""
    blocking_checks: list[str] = Field(default=[])
    """A check that stops the run instead of warning. Repeat it for several."""
    skip_checks: list[str] = Field(default=[])
    """A check to turn off. Repeat it for several."""
    expectations: list[dict[str, Any]] = Field(default=[])
    """Great Expectations of your own, each a `type` and its arguments."""
