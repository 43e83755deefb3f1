"""The leaderboard's other models: fast ones on the sample, slow ones on what a budget buys."""

import numpy as np

from truecast.backtest.issuing import Candidate, Issue
from truecast.ensemble.outlook import Outlook
from truecast.ensemble.team import Team
from truecast.models.registry import entry
from truecast.prepare.history import History
from truecast.settings import ForecastSettings

AUTO_ETS_COST = 70  # budgets are counted in its fits
PRESET_BUDGET, GENEROUS_BUDGET = 15, 500


def fit_costs(name: str, lengths: np.ndarray, season: int) -> np.ndarray:
    """In the registry's units. Counted, never timed, so that runs repeat."""
    return (entry(name).cost or 0) * lengths / 100 * max(season / 12, 0.25)


def affordable(name: str, sample: History, team: Team, settings: ForecastSettings) -> np.ndarray:
    """The leading rows of the sample. A model that the user named gets at least one."""
    is_named = name in settings.compare
    budget = GENEROUS_BUDGET if is_named or settings.preset == "best" else PRESET_BUDGET
    rows = np.flatnonzero(team.covers(name, sample))
    costs = fit_costs(name, sample.y.lengths[rows], sample.season) / AUTO_ETS_COST
    spent_by_middle = np.cumsum(costs) - costs / 2
    return rows[: max(int((spent_by_middle < (settings.budget or budget)).sum()), is_named)]


def compare(team: Team, sample: History, settings: ForecastSettings) -> Issue:
    candidates, failures = [], []
    for name in team.models:
        if len(rows := affordable(name, sample, team, settings)):
            history = sample if len(rows) == len(sample) else sample.take(rows)
            forecast = team.predict(name, history)
            outlook = Outlook.of(history, forecast.mean, forecast.quantiles)
            candidates.append(Candidate(name, entry(name).interval_method, rows, outlook))
            failures += [(name, int(rows[row]), why) for row, why in forecast.failures.items()]
    return Issue(candidates, failures)
