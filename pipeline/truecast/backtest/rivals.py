"""The leaderboard's other models: fast ones on the sample, slow ones on what a budget buys."""

import numpy as np

from truecast.backtest.issuing import Candidate, Issue
from truecast.backtest.parallel import workers_for
from truecast.ensemble.outlook import Outlook
from truecast.ensemble.team import Team
from truecast.models.registry import entry
from truecast.prepare.history import History
from truecast.settings import ForecastSettings

AUTO_ETS_COST = 70  # budgets are counted in its fits
PRESET_BUDGET, GENEROUS_BUDGET = 7, 500
A_FEW, FOR_A_FEW = 8, 8  # so few series get so many budgets, enough for all if they are short


def affordable(name: str, sample: History, team: Team, settings: ForecastSettings) -> np.ndarray:
    """The leading rows of the sample. A model that the user named gets at least one."""
    is_named = name in settings.compare
    usual = GENEROUS_BUDGET if is_named else PRESET_BUDGET
    budget, rows = settings.budget or usual, np.flatnonzero(team.covers(name, sample))
    spent = np.cumsum(entry(name).costs(sample.y.lengths[rows], sample.season)) / AUTO_ETS_COST
    if len(rows) <= A_FEW and not settings.budget:
        budget *= FOR_A_FEW
    is_worth_one = is_named or spent[:1].sum() <= 2 * budget
    return rows[: max(int((spent <= budget).sum()), int(is_worth_one))]


def compare(team: Team, sample: History, settings: ForecastSettings) -> Issue:
    candidates, failures = [], []
    for name in team.models:
        if len(rows := affordable(name, sample, team, settings)):
            history = sample if len(rows) == len(sample) else sample.take(rows)
            with workers_for([name], history.panel):
                forecast = team.predict(name, history)
            outlook = Outlook.of(history, forecast.mean, forecast.quantiles)
            candidates.append(Candidate(name, entry(name).interval_method, rows, outlook))
            failures += [(name, int(rows[row]), why) for row, why in forecast.failures.items()]
    return Issue(candidates, failures)
