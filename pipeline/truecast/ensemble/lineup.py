"""Which models take part in a run, and in what role."""

from dataclasses import dataclass
from importlib.util import find_spec

from truecast.calendar import Calendar
from truecast.models.registry import is_fast
from truecast.prepare.covariates import net_of_covariates
from truecast.prepare.history import History
from truecast.settings import ForecastSettings

ENSEMBLE = "ensemble"
YARDSTICK = "seasonal_naive"
# The core is averaged. The advisers only inform the combiner, or win a tier outright.
CORE = ("ets", "theta", "ridge_ar", "pooled_ar", "multi_seasonal")
ADVISERS = ("pooled_season", "intermittent", "naive", YARDSTICK, "drift", "moving_average")
ONE_CYCLE = ("ets", "theta")  # within a day, where the week matters too, these only advise
RIVALS = ("auto_ets", "auto_arima", "auto_ces", "auto_theta")


@dataclass(frozen=True)
class Lineup:
    published: str
    core: tuple[str, ...]  # fast members
    advisers: tuple[str, ...]
    slow: tuple[str, ...]  # members too costly to run at many origins: blended in afterwards
    compared: tuple[str, ...]  # on the leaderboard, beside the published forecast
    diagnosed: tuple[str, ...]

    @classmethod
    def of(cls, settings: ForecastSettings) -> "Lineup":
        named = [name for name in settings.models if name != ENSEMBLE]
        members, advisers, rivals = named, [], []
        if ENSEMBLE in settings.models or not named:
            members, advisers = [*CORE, *_hired(settings.preset), *named], [*ADVISERS]
        if not named and settings.preset != "fast":
            rivals = [*RIVALS]
        members = list(dict.fromkeys(members))
        published = ENSEMBLE if len(members) > 1 else members[0]
        everyone = dict.fromkeys([*members, *advisers, YARDSTICK, *rivals, *settings.compare])
        diagnosed = (
            name
            for asked in settings.diagnose
            for name in (members if asked == ENSEMBLE else [asked])
        )
        return cls(
            diagnosed=tuple(dict.fromkeys(diagnosed)),
            published=published,
            core=tuple(name for name in members if is_fast(name)),
            advisers=tuple(name for name in advisers if name not in members),
            slow=tuple(name for name in members if not is_fast(name)),
            compared=tuple(name for name in everyone if name not in (published, ENSEMBLE)),
        )

    @property
    def fast(self) -> tuple[str, ...]:
        return (*self.core, *self.advisers)

    def averaged(self, calendar: Calendar) -> tuple[str, ...]:
        """The members of the fixed combination."""
        if self.advisers and len(calendar.cycles) > 2:
            return tuple(name for name in self.core if name not in ONE_CYCLE)
        return self.core or self.slow

    def view(self, history: History) -> History:
        """What the members see. The default ones know no covariates, so these are netted out."""
        return net_of_covariates(history) if self.advisers else history


def _hired(preset: str) -> list[str]:
    """The slow members that pay for their time."""
    if preset != "best":
        return []
    return ["lightgbm", "chronos" if find_spec("chronos") else "auto_theta"]
