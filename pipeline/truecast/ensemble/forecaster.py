"""Everything learned by a cutoff, and the forecast that it makes of any series there."""

from dataclasses import dataclass, field, replace

import numpy as np

from truecast.ensemble.cases import Cases
from truecast.ensemble.choice import Choice, apply_choices, choose
from truecast.ensemble.combiner import Combiner
from truecast.ensemble.lineup import ENSEMBLE, Lineup
from truecast.ensemble.outlook import Outlook
from truecast.ensemble.team import Team
from truecast.ensemble.turbulence import Turbulence
from truecast.intervals import Drafts, IntervalMethod, fit_method
from truecast.models.forecast import Forecast, mean_of
from truecast.prepare.history import History
from truecast.settings import ForecastSettings

MOST_FAST_VOTES = 2  # the fast members together count as this many slow ones at most


@dataclass(frozen=True)
class TrackRecord:
    """Forecasts from earlier origins, with the outcomes that were known by the cutoff."""

    training: Cases  # for the combiner
    checking: Cases  # for choice and calibration: the same, unless there are slow members
    live: Drafts | None = None  # as they were published


@dataclass(frozen=True)
class Forecaster:
    settings: ForecastSettings
    team: Team
    combiner: Combiner
    choices: dict[str, Choice] = field(default_factory=dict)
    turbulence: Turbulence | None = None
    methods: dict[str, IntervalMethod] = field(default_factory=dict)

    @classmethod
    def learn(cls, settings: ForecastSettings, team: Team, record: TrackRecord) -> "Forecaster":
        lineup = Lineup.of(settings)
        combiner = Combiner.learn(record.training) if len(lineup.fast) > 1 else Combiner()
        forecaster = cls(settings, team, combiner)
        past = forecaster._draft(record.checking, held_out=True)
        choices = choose(past, lineup.fast) if lineup.published == ENSEMBLE and lineup.fast else {}
        past = apply_choices(past, choices, lineup.fast)
        turbulence = Turbulence.of(past) if combiner.networks else None
        past = turbulence.scale(past) if turbulence else past
        names: list[str] = [*dict.fromkeys([settings.interval_method, *settings.compare_intervals])]
        methods = {name: fit_method(name, past, record.live) for name in names}
        return replace(forecaster, choices=choices, turbulence=turbulence, methods=methods)

    @property
    def lineup(self) -> Lineup:
        return Lineup.of(self.settings)

    def combine(self, history: History, forecasts: dict[str, Forecast]) -> dict[str, Outlook]:
        """The published forecast of the team's `forecasts`, by interval method."""
        lineup = self.lineup
        drafts = self._draft(Cases.of(history, forecasts, lineup))
        sources = [forecasts[name] for name in (*lineup.core, *lineup.slow)]
        outlooks = {}
        for name, method in self.methods.items():
            quantiles = method.quantiles(drafts, sources).reshape(*history.shape, -1)
            if lineup.published == ENSEMBLE:
                mean = _blended_mean(history, quantiles, forecasts)
            else:  # a model of counts keeps to whole numbers, however large
                is_whole = (sources[0].quantiles % 1 == 0).all(axis=(1, 2), keepdims=True)
                mean, quantiles = sources[0].mean, np.where(is_whole, quantiles.round(), quantiles)
            outlooks[name] = Outlook.of(history, mean, quantiles)
        return outlooks

    def _draft(self, cases: Cases, held_out: bool = False) -> Cases:
        lineup = self.lineup
        quantiles = self.combiner.predict(cases, held_out)
        if lineup.slow:
            votes = min(len(lineup.core), MOST_FAST_VOTES) + np.isfinite(cases.slow).sum(axis=1)
            pulls = np.nansum(cases.slow - quantiles[:, None], axis=1)
            quantiles = quantiles + pulls / np.maximum(votes, 1)
        cases = apply_choices(replace(cases, quantiles=quantiles), self.choices, lineup.fast)
        return self.turbulence.scale(cases) if self.turbulence else cases


def _blended_mean(
    history: History, quantiles: np.ndarray, forecasts: dict[str, Forecast]
) -> np.ndarray:
    mean = mean_of(np.maximum(quantiles, history.floor[:, None, None]))
    if "intermittent" not in forecasts:
        return mean
    is_rare = history.is_sparse[:, None] & (quantiles[..., -3] <= 0)  # sales lie in the far tail
    return np.where(is_rare, forecasts["intermittent"].mean, mean)
