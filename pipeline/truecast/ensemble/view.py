"""What the members are shown of a history, and the way back from their forecasts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.spec import EnsembleSpec
from truecast.models.forecast import Forecast
from truecast.models.registry import is_fast
from truecast.prepare.clock import WallClock
from truecast.prepare.covariates import net_of_covariates
from truecast.prepare.events import Effect
from truecast.prepare.history import History


@dataclass(frozen=True)
class View:
    history: History
    local: History  # on the local clock
    net: History  # the same for the fast members, which know no covariates: less their effect
    columns: np.ndarray | None  # of the members' forecasts, for each series and real step

    @classmethod
    def of(cls, history: History, spec: EnsembleSpec) -> Self:
        """Members that the user chose see the history as it is."""
        clock, local, columns = WallClock(history), history, None
        if spec.auxiliary and clock.applies:
            local, columns = clock.view(), clock.steps()
        if spec.auxiliary and (history.panel.known or history.panel.holidays):
            return cls(history, local, net_of_covariates(local).without_odd_ends(), columns)
        local = replace(local, effect=Effect.none(*history.shape))
        local = local.without_odd_ends() if spec.auxiliary else local
        return cls(history, local, local, columns)

    def shown_to(self, member: str) -> History:
        return self.net if is_fast(member) else self.local

    def forecasts(self, members: BaseModels) -> dict[str, Forecast]:
        return {name: members.predict(name, self.shown_to(name)) for name in members.models}

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """From series by step to a row for each, in the order of real time."""
        if self.columns is not None:
            values = values[np.arange(len(values))[:, None], self.columns]
        return values.reshape(-1, *values.shape[2:])
