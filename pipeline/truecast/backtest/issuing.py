"""The forecasts issued for some series at one cutoff: the published one, and those beside it."""

from dataclasses import dataclass

import numpy as np

from truecast.ensemble.forecaster import Forecaster
from truecast.ensemble.outlook import Outlook
from truecast.ensemble.team import OUTSIDE_LIMIT
from truecast.models.forecast import Forecast
from truecast.models.registry import entry
from truecast.prepare.history import History


@dataclass(frozen=True)
class Candidate:
    """One model's forecast, under one interval method, of some rows of a history."""

    model: str
    interval_method: str
    rows: np.ndarray
    outlook: Outlook


@dataclass(frozen=True)
class Issue:
    candidates: list[Candidate]
    failures: list[tuple[str, int, str]]  # model, row and reason


def issue(
    forecaster: Forecaster, history: History, forecasts: dict[str, Forecast], sampled: np.ndarray
) -> Issue:
    """First the published forecast of every series, then for the `sampled` its other interval
    methods and its slow members.
    """
    lineup, failures = forecaster.lineup, []
    candidates: list[Candidate] = []
    for method, outlook in forecaster.combine(history, forecasts).items():
        rows = sampled if candidates else np.arange(len(history))
        candidates.append(Candidate(lineup.published, method, rows, outlook.take(rows)))
    for name, forecast in forecasts.items():
        if name in lineup.slow and name in lineup.compared:
            rows = sampled[forecaster.team.covers(name, history)[sampled]]
            outlook = Outlook.of(history, forecast.mean, forecast.quantiles).take(rows)
            candidates.append(Candidate(name, entry(name).interval_method, rows, outlook))
        failures += [
            (name, row, reason)
            for row, reason in forecast.failures.items()
            if reason != OUTSIDE_LIMIT or name == lineup.published
        ]
    return Issue(candidates, failures)
