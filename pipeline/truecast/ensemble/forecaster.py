"""Everything learned by a cutoff, and the forecast that it makes of any series there."""

from dataclasses import dataclass, field, replace

import numpy as np

from truecast.ensemble.cases import Cases
from truecast.ensemble.choice import Choice, apply_choices, choose
from truecast.ensemble.combiner import Combiner
from truecast.ensemble.lineup import ENSEMBLE, Lineup
from truecast.ensemble.outlook import Outlook
from truecast.ensemble.team import Team
from truecast.intervals import IntervalMethod, fit_method
from truecast.models.forecast import Forecast, mean_of
from truecast.prepare.history import History
from truecast.settings import ForecastSettings

MOST_FAST_VOTES = 2  # the fast members together count as this many slow ones at most


@dataclass(frozen=True)
class Forecaster:
    settings: ForecastSettings
    team: Team
    combiner: Combiner
    choices: dict[str, Choice] = field(default_factory=dict)
    methods: dict[str, IntervalMethod] = field(default_factory=dict)

    @classmethod
    def learn(
        cls, settings: ForecastSettings, team: Team, training: Cases, checking: Cases
    ) -> "Forecaster":
        """Both sets of cases come from earlier origins; only `checking` needs the slow members."""
        lineup = Lineup.of(settings)
        combiner = Combiner.learn(training) if len(lineup.fast) > 1 else Combiner()
        forecaster = cls(settings, team, combiner)
        if lineup.published == ENSEMBLE and lineup.fast:
            choices = choose(forecaster._draft(checking, held_out=True), lineup.fast)
            forecaster = replace(forecaster, choices=choices)
        past = forecaster._draft(checking, held_out=True)
        names = dict.fromkeys([settings.interval_method, *settings.compare_intervals])
        return replace(forecaster, methods={name: fit_method(name, past) for name in names})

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
            is_blend = lineup.published == ENSEMBLE
            mean = _blended_mean(history, quantiles, forecasts) if is_blend else sources[0].mean
            outlooks[name] = Outlook.of(history, mean, quantiles)
        return outlooks

    def _draft(self, cases: Cases, held_out: bool = False) -> Cases:
        lineup = self.lineup
        quantiles = self.combiner.predict(cases, held_out)
        if lineup.slow:
            votes = min(len(lineup.core), MOST_FAST_VOTES) + np.isfinite(cases.slow).sum(axis=1)
            pulls = np.nansum(cases.slow - quantiles[:, None], axis=1)
            quantiles = quantiles + pulls / np.maximum(votes, 1)
        cases = replace(cases, quantiles=quantiles)
        return replace(cases, quantiles=apply_choices(cases, self.choices, lineup.fast))


def _blended_mean(
    history: History, quantiles: np.ndarray, forecasts: dict[str, Forecast]
) -> np.ndarray:
    mean = mean_of(np.maximum(quantiles, history.floor[:, None, None]))
    if "intermittent" not in forecasts:
        return mean
    is_rare = history.is_sparse[:, None] & (quantiles[..., -3] <= 0)  # sales lie in the far tail
    return np.where(is_rare, forecasts["intermittent"].mean, mean)
