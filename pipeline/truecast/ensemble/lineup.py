"""Which models take part in a run, and in what role."""

from dataclasses import dataclass

from truecast.models.registry import is_fast
from truecast.settings import ForecastSettings

ENSEMBLE = "ensemble"
YARDSTICK = "seasonal_naive"
# The core is averaged. The advisers only inform the combiner, or win a tier outright.
CORE = ("ets", "theta", "ridge_ar", "pooled_ar", "multi_seasonal")
ADVISERS = ("pooled_season", "intermittent", "naive", YARDSTICK, "drift", "moving_average")
RIVALS = ("auto_ets", "auto_arima", "auto_ces", "auto_theta")


@dataclass(frozen=True)
class Lineup:
    published: str
    core: tuple[str, ...]  # fast members
    advisers: tuple[str, ...]
    slow: tuple[str, ...]  # members too costly to run at many origins: blended in afterwards
    compared: tuple[str, ...]  # on the leaderboard, beside the published forecast

    @classmethod
    def of(cls, settings: ForecastSettings) -> "Lineup":
        named = tuple(dict.fromkeys(settings.models))
        if not named or named == (ENSEMBLE,):
            rivals = () if settings.preset == "fast" else RIVALS
            published, members, advisers = ENSEMBLE, CORE, ADVISERS
        elif ENSEMBLE in named:
            others = tuple(name for name in named if name != ENSEMBLE)
            published, members, advisers, rivals = ENSEMBLE, (*CORE, *others), ADVISERS, ()
        else:
            published = ENSEMBLE if len(named) > 1 else named[0]
            members, advisers, rivals = named, (), ()
        members = tuple(dict.fromkeys(members))
        everyone = dict.fromkeys([*members, *advisers, YARDSTICK, *rivals, *settings.compare])
        return cls(
            published=published,
            core=tuple(name for name in members if is_fast(name)),
            advisers=tuple(name for name in advisers if name not in members),
            slow=tuple(name for name in members if not is_fast(name)),
            compared=tuple(name for name in everyone if name not in (published, ENSEMBLE)),
        )

    @property
    def fast(self) -> tuple[str, ...]:
        return (*self.core, *self.advisers)
