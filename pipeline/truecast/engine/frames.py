"""The frames that a `Forecaster` is given: the one it is fitted on, and those read like it."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.panel import Panel, Ragged
from truecast.core.settings import ForecastSettings, ReadSettings, Settings
from truecast.core.settings.forecasting import TOTALS
from truecast.core.wording import listed, quoted
from truecast.ingest import Reading, read_frame
from truecast.ingest.sources.typed import table_of
from truecast.ingest.vocabulary import is_unnamed

_NEED_A_WAREHOUSE = {"query", "as_of", "against", "diagnose", *TOTALS}
_UNLIKE = "The covariate {} must hold what it did in the fit: text, flags or numbers."


class FrameSettings(ReadSettings, ForecastSettings):
    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        refuse(given, Settings.model_fields.keys() - cls.model_fields.keys() | _NEED_A_WAREHOUSE)
        return super().of(given)


def refuse(given: Mapping[str, Any], of_a_run: set[str]) -> None:
    for name in sorted(of_a_run & given.keys()):
        raise InputError(f"{name} needs a warehouse, so it is for `truecast run`.")


@dataclass(frozen=True)
class TrainingFrame:
    table: pa.Table
    reading: Reading
    settings: ReadSettings  # with what the reading inferred

    @classmethod
    def of(cls, frame: Any, settings: ReadSettings) -> Self:
        # Arrow shares pandas' memory, which its owner may go on to change.
        table = table_of(frame.copy() if isinstance(frame, pd.DataFrame | pd.Series) else frame)
        reading = read_frame(table, settings)
        return cls(table, reading, settings.model_copy(update=reading.inferred))

    @property
    def panel(self) -> Panel:
        return self.reading.sound_panel()

    def read_like(self, frame: Any) -> Panel:
        """Another frame's series, with the calendar and the covariates of these."""
        table, fitted = table_of(frame), self.panel
        reading = self._with(table) if self._is_plan(table) else read_frame(table, self.settings)
        panel = reading.sound_panel()
        if panel.calendar != fitted.calendar:
            raise InputError(
                f"The model was fitted on data that is {fitted.calendar}, and this frame is "
                f"{panel.calendar}. Fit a model on it, or name the frequency with `freq`."
            )
        if panel.ends.max() < fitted.common_end:
            warnings.warn(
                "This frame ends before the data that the model was fitted on, so its forecast "
                "has hindsight. For a backtest, use cross_validate().",
                stacklevel=4,
            )
        return _like(fitted, panel)

    def _is_plan(self, table: pa.Table) -> bool:
        """Whether it holds some known covariates, and nothing that could be a value."""
        filled = {n.lower() for n in table.schema.names if table[n].null_count < len(table)}
        others = {n.lower() for n in self.table.schema.names if n not in self.reading.value_columns}
        has_known = bool(filled & {name.lower() for name in self.settings.known})
        has_values = self.settings.combine == "count" or not all(map(is_unnamed, filled - others))
        return has_known and not has_values

    def _with(self, plan: pa.Table) -> Reading:
        reading = read_frame(self.table, self.settings, plan)
        if (skipped := reading.summary.get("skipped")) != self.reading.summary.get("skipped"):
            raise InputError(f"Correct the plan, as some of it would be skipped: {skipped}.")
        known = self.panel.with_new_items().ids
        if (new := reading.panel.new_items) and len(unknown := np.setdiff1d(new.ids, known)):
            raise InputError(
                f"The plan names {listed(unknown, 3)}, which the fitted frame lacks. Correct that, "
                "or give a new item in a frame with the whole history."
            )
        return reading


def _like(fitted: Panel, panel: Panel) -> Panel:
    return replace(
        panel,
        static=_static_like(fitted.static, panel.static),
        past=_columns_like(fitted.past, panel.past),
        known=_columns_like(fitted.known, panel.known),
        new_items=panel.new_items and _like(fitted, panel.new_items),
    )


def _columns_like(fitted: dict[str, Ragged], given: dict[str, Ragged]) -> dict[str, Ragged]:
    """A text covariate has a column `name=category` for each category that its frame holds."""
    columns = {}
    for name in fitted:
        covariate = name.partition("=")[0]
        others = [x for other, x in given.items() if other.partition("=")[0] == covariate]
        if name not in given and not (others and "=" in name and covariate not in given):
            raise InputError(_UNLIKE.format(quoted(covariate)))
        columns[name] = given.get(name) or others[0].with_values(0 * others[0].values)
    return columns


def _static_like(
    fitted: dict[str, np.ndarray], given: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    for name, column in fitted.items():
        if name not in given or given[name].dtype.kind != column.dtype.kind:
            raise InputError(_UNLIKE.format(quoted(name)))
    return {name: given[name] for name in fitted}
