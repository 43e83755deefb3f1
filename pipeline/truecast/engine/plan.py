"""What will be forecast and backtested, settled before any model is fitted."""

import re
from dataclasses import dataclass, replace

import numpy as np

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.core.settings.forecasting import horizon_of
from truecast.engine import cutoffs
from truecast.engine.sampling import COMPARED, sample_rows
from truecast.ensemble.spec import ENSEMBLE, EnsembleSpec
from truecast.models import registry
from truecast.models.catalogue import PAIRED
from truecast.prepare import events, pairs
from truecast.prepare.history import History
from truecast.prepare.profile import tier_codes, volumes
from truecast.prepare.redundancy import drop_redundant
from truecast.prepare.stockouts import without_stockouts

MOST_FORECAST_ROWS = 2_000_000_000
MOST_EXPLAINED = 120_000  # forecasts


@dataclass(frozen=True)
class BacktestPlan:
    settings: ForecastSettings
    calendar: Calendar
    horizon: int
    cutoffs: list[int]  # of the backtests
    end: int  # the cutoff of the forecast itself
    verified_steps: int
    sampled: dict[int, np.ndarray]  # by cutoff, the hashes of the series to compare models on
    useful_from: dict[str, int]  # by covariate
    explained_above: float  # the volume that a series needs for its drivers to be stored
    is_paired: bool
    notes: list[str]  # for the user

    @classmethod
    def of(
        cls, panel: Panel, settings: ForecastSettings, given: list[int] | None = None
    ) -> BacktestPlan:
        """`given` cutoffs take the place of the usual ones."""
        panel = without_stockouts(panel)
        horizon, end = horizon_of(panel.calendar, settings), panel.common_end
        named = {*settings.models, *settings.compare, *settings.diagnose}
        _check(panel, settings, named, horizon)
        if paired := sorted(PAIRED.keys() & named):
            pairs.require_pairs(panel, paired[0])
        # A few series give few errors at each cutoff, so they get more cutoffs.
        origins = settings.origins or (6 if len(panel) <= 30 else 4 if len(panel) <= 200 else 3)
        reported = given or cutoffs.reported_cutoffs(panel, horizon, origins)
        sampled = {c: panel.hashes[sample_rows(panel, c, settings, COMPARED)] for c in reported}
        ranked, most = np.sort(volumes(panel.y, panel.calendar.season)), MOST_EXPLAINED // horizon
        dated, notes = drop_redundant(panel, end)
        return cls(
            settings=settings,
            calendar=panel.calendar,
            horizon=horizon,
            cutoffs=reported,
            end=end,
            verified_steps=cutoffs.verified_steps(panel, reported, horizon),
            sampled=sampled,
            useful_from=dated.useful_from,
            explained_above=ranked[-most - 1] if len(panel) > most else -np.inf,
            is_paired=bool(paired),
            notes=notes,
        )

    @property
    def spec(self) -> EnsembleSpec:
        return EnsembleSpec.of(self.settings, self.calendar)

    def is_sampled(self, history: History) -> np.ndarray:
        return np.isin(history.panel.hashes, self.sampled[history.panel.ends[0]])

    def for_models(self, panel: Panel) -> Panel:
        """Without stock-outs and redundant covariates, and with partners if a model needs them."""
        panel = replace(without_stockouts(panel), useful_from=self.useful_from)
        panel = panel.with_covariates_at(self.end)
        return pairs.with_partners(panel) if self.is_paired else panel


def require_future(panel: Panel, horizon: int) -> None:
    for name, column in panel.known.items():
        short = np.flatnonzero(column.lengths < panel.y.lengths + horizon)
        if len(short := short[panel.ends[short] >= panel.common_end]):
            row = short[0]
            missing = panel.calendar.name(panel.starts[row] + column.lengths[row])
            raise InputError(
                f"The known covariate {name!r} must cover the horizon of {horizon}, but "
                f"{len(short):,} series lack future values: {panel.ids[row]!r} has none from "
                f"{missing}. Add them as rows without a value or with --future, shorten "
                "--horizon, or name the column with --past."
            )


def _check(panel: Panel, settings: ForecastSettings, named: set[str], horizon: int) -> None:
    for name in {*named, *settings.model_options} - {ENSEMBLE}:
        registry.create(name, settings.model_options.get(name, {}))
    everyone = np.arange(len(panel))
    tiers, _ = tier_codes(panel, everyone, panel.y.lengths, settings.tier_bounds)
    for name, limit in settings.limits.items():
        if not limit.isdecimal() and limit not in tiers:
            raise InputError(f"The limit of {name} must be a number, or one of {', '.join(tiers)}.")
        if registry.is_fast(name):
            raise InputError(
                f"{name} is fast and runs on every series; only slow models take limits."
            )
    if settings.floor is not None and settings.cap is not None and settings.floor >= settings.cap:
        raise InputError(f"The floor, {settings.floor:g}, must be below the cap, {settings.cap:g}.")
    if sorted(set(settings.tier_bounds)) != settings.tier_bounds:
        raise InputError("The tier bounds must rise from each to the next.")
    for name, text in settings.event_effects.items():
        if events.PREFIX + name not in panel.known:
            raise InputError(f"An effect is given for {name!r}, which is not a listed event.")
        if not re.fullmatch(r"[+-]?\d+(\.\d+)?%?", text):
            raise InputError(f"The effect of {name!r} must be like +30% or -120, not {text!r}.")
    if len(panel) * horizon > MOST_FORECAST_ROWS:
        raise InputError(
            f"{len(panel):,} series by {horizon:,} steps is past the limit of "
            f"{MOST_FORECAST_ROWS:,} forecasts. Shorten --horizon or split the file."
        )
    if panel.given_tiers is not None and "all" in panel.given_tiers:
        raise InputError("A tier cannot be named 'all', which stands for all tiers together.")
