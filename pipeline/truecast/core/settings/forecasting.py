"""The settings of the engine."""

import math
import re
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from truecast.core.calendar import LONGEST_IN_DAYS, Calendar
from truecast.core.errors import InputError
from truecast.core.settings.base import Section
from truecast.core.wording import quoted

IntervalMethod = Literal["conformal", "aci", "analytic", "bootstrap", "cqr", "enbpi"]
MAX_HORIZON = 10_000
TOTALS = ("total_by", "total_over", "lead_time", "service_level", "stock")


class ForecastSettings(Section):
    """What is forecast, with which models, and how it is backtested."""

    horizon: int | None = Field(None, ge=1, le=MAX_HORIZON)
    """How many periods to forecast. The default suits the frequency."""
    origins: int | None = Field(None, ge=1, le=100)
    """How many past cutoffs to backtest at: 3 by default, and more for a small panel."""
    window: int | None = Field(None, ge=2)
    """Fit on only this many latest periods (a sliding window) instead of the whole history."""
    preset: Literal["fast", "balanced", "best"] = "balanced"
    """How much work to spend on accuracy and on comparisons."""
    models: list[str] = []
    """The members of the published forecast. With one name, that model is published."""
    compare: list[str] = []
    """More models to put on the leaderboard, without publishing them."""
    diagnose: list[str] = []
    """Models whose residuals are tested, with their coefficients and components stored."""
    limits: dict[str, str] = {}
    """Restrict a slow model to one tier, or to the N largest series."""
    budget: float | None = Field(None, gt=0)
    """Work for each slow compared model at each cutoff, in AutoETS fits of 100 monthly points."""
    model_options: dict[str, dict[str, Any]] = {}
    """Options by model name."""
    interval_method: IntervalMethod = "conformal"
    """How the published quantiles are made."""
    compare_intervals: list[IntervalMethod] = []
    """More interval methods to put on the leaderboard and in the reliability tables."""
    gap_filler: Literal["ridge", "kalman"] = "ridge"
    """How gaps are filled: by ridge from both sides, or by a structural model's smoother."""
    event_effects: dict[str, str] = {}
    """By event, an effect such as +30% or -120 to use in place of the measured one."""
    floor: float | None = Field(None, allow_inf_nan=False)
    """No forecast is lower. By default 0, for a series that was never negative."""
    cap: float | None = Field(None, allow_inf_nan=False)
    """No forecast is higher. By default 1 or 100, for a series that behaves as a share of that."""
    tier_bounds: list[int] = []
    """The lengths of history at which tier_2, tier_3 and so on begin."""
    tolerance: float = Field(0.2, gt=0)
    """Confidence is the chance that the actual lands within this share of the forecast."""
    against: str | None = None
    """A file of your current system's past forecasts, to backtest against at its cutoffs."""
    against_columns: dict[str, str] = {}
    """Its columns, if not recognised by name: id, cutoff or made, date, system, mean, q10..."""
    total_by: list[str] = []
    """Add series up by a column, by several as in region+brand, or by `all`, and reconcile them."""
    total_over: list[str] = []
    """Add up the next N periods, steps such as 4-6, or each day, week, month, quarter or year."""
    lead_time: str | None = None
    """The periods that an order must last for: a number, or a column with one for each series."""
    service_level: str | None = None
    """The chance of not running out in that time: a number or a column. By default 0.95."""
    stock: str | None = None
    """A file with each series' stock on hand and on order, to give the quantities to order."""

    @model_validator(mode="after")
    def _orders_need_a_lead_time(self) -> Self:
        if (self.service_level or self.stock) and not self.lead_time:
            raise ValueError("Give a lead_time too, such as --lead-time 7")
        return self

    @property
    def has_totals(self) -> bool:
        return bool(self.total_by or self.total_over or self.lead_time)

    @property
    def label_columns(self) -> list[str]:
        """The names that may be columns of the data, with one value for each series."""
        parts = [part.strip() for asked in self.total_by for part in asked.split("+")]
        return [*self.total_by, *parts, *filter(None, (self.lead_time, self.service_level))]


def parse_span(text: str) -> tuple[str | None, range]:
    """The calendar period that a word of `total_over` names, or else its steps."""
    if (period := text.strip().lower()) in LONGEST_IN_DAYS:
        return period, range(0)
    found = re.fullmatch(r"(?:(\d+) ?[-–] ?)?(\d+)", text.strip())
    first, last = (int(found[1] or 1), int(found[2])) if found else (0, 0)
    if not 1 <= first <= last:
        raise InputError(
            "--total-over takes a number of periods such as 3, steps such as 4-6, or one of "
            f"{', '.join(LONGEST_IN_DAYS)}, not {quoted(text)}."
        )
    return None, range(first, last + 1)


def horizon_of(calendar: Calendar, settings: Section) -> int:
    """By default the frequency's own, or as far as the totals and the lead time reach."""
    if not isinstance(settings, ForecastSettings):  # the data is only being read
        return calendar.default_horizon
    if settings.horizon:
        return settings.horizon
    reaches = [calendar.default_horizon]
    for text in settings.total_over:
        period, steps = parse_span(text)
        reaches.append(calendar.most_periods_in(period) if period else steps.stop - 1)
    if re.fullmatch(r"\s*\d+\.?\d*\s*", lead_time := settings.lead_time or ""):
        reaches.append(math.ceil(min(float(lead_time), MAX_HORIZON)))
    return min(max(reaches), MAX_HORIZON)
