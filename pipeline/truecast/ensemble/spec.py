"""Which models take part in a run, and in what role."""

from dataclasses import dataclass
from importlib.util import find_spec

from truecast.core.calendar import Calendar
from truecast.core.settings import ForecastSettings
from truecast.models.catalogue import FEWEST_A_YEAR
from truecast.models.registry import is_fast

ENSEMBLE = "ensemble"
BASELINE = "seasonal_naive"
# The core is averaged. Auxiliary models only inform the combiner, or win a tier outright.
CORE = ("ets", "theta", "ridge_ar", "pooled_ar", "multi_seasonal")
AUXILIARY = ("pooled_season", "intermittent", "naive", BASELINE, "drift", "moving_average")
ONE_CYCLE = ("ets", "theta")  # within a day, where the week matters too, these are auxiliary
BENCHMARKS = ("auto_ets", "auto_arima", "auto_ces", "auto_theta")


@dataclass(frozen=True)
class EnsembleSpec:
    published: str
    core: tuple[str, ...]  # fast members
    auxiliary: tuple[str, ...]
    calendar: tuple[str, ...]  # members that are fitted once, and forecast their own past
    slow: tuple[str, ...]  # members too costly to run at many origins: blended in afterwards
    compared: tuple[str, ...]  # on the leaderboard, beside the published forecast
    diagnosed: tuple[str, ...]
    interval_methods: tuple[str, ...]  # the published one first

    @classmethod
    def of(cls, settings: ForecastSettings, calendar: Calendar) -> EnsembleSpec:
        named = [name for name in settings.models if name != ENSEMBLE]
        members, auxiliary, dated, benchmarks = named, [], [], []
        if ENSEMBLE in settings.models or not named:
            dated = [n for n, least in FEWEST_A_YEAR.items() if calendar.periods_a_year >= least]
            members = [*CORE, *_slow_members(settings.preset, "boosted" in dated), *named]
            members, auxiliary = [name for name in members if name not in dated], [*AUXILIARY]
        if not named and settings.preset != "fast":
            benchmarks = [*BENCHMARKS]
        members = list(dict.fromkeys(members))
        published = ENSEMBLE if len(members) > 1 else members[0]
        everyone = dict.fromkeys(
            [*members, *auxiliary, *dated, BASELINE, *benchmarks, *settings.compare]
        )
        diagnosed = (
            name
            for asked in settings.diagnose
            for name in (members if asked == ENSEMBLE else [asked])
        )
        methods = dict.fromkeys([settings.interval_method, *settings.compare_intervals])
        return cls(
            diagnosed=tuple(dict.fromkeys(diagnosed)),
            interval_methods=tuple(methods),
            published=published,
            core=tuple(name for name in members if is_fast(name)),
            auxiliary=tuple(name for name in auxiliary if name not in members),
            calendar=tuple(dated),
            slow=tuple(name for name in members if not is_fast(name)),
            compared=tuple(name for name in everyone if name not in (published, ENSEMBLE)),
        )

    @property
    def fast(self) -> tuple[str, ...]:
        return (*self.core, *self.auxiliary)

    @property
    def members(self) -> tuple[str, ...]:
        return (*self.fast, *self.slow)

    @property
    def benchmarks(self) -> list[str]:
        """The compared models that are fitted for the leaderboard alone."""
        return [name for name in self.compared if name not in (*self.calendar, *self.slow)]

    def averaged(self, calendar: Calendar) -> tuple[str, ...]:
        """The members of the fixed combination."""
        if self.auxiliary and calendar.is_finer_than_daily:
            return tuple(name for name in self.core if name not in ONE_CYCLE)
        return self.core or self.slow


def _slow_members(preset: str, has_boosted: bool) -> list[str]:
    """The slow members that pay for their time."""
    if preset != "best":
        return []
    return ["lightgbm"] * (not has_boosted) + ["chronos" if find_spec("chronos") else "auto_theta"]
