"""The forecasts under another plan, by a model that has already been fitted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import reading_of
from truecast.core.wording import counted, listed
from truecast.engine.forecaster import Forecaster
from truecast.engine.parallel import blocks_of, map_blocks
from truecast.hierarchy.groups import EACH_SERIES, EVERYTHING, Groups
from truecast.ingest.covariates import NO, YES
from truecast.planning.changes.scope import Scope, horizon_in_words
from truecast.planning.changes.sheet import Sheet
from truecast.planning.files import words
from truecast.prepare.stockouts import without_stockouts

KEYS, NUMBERS = ["unique_id", "ds"], ["mean", "q10", "q50", "q90"]


@dataclass(frozen=True)
class WhatIf:
    """`forecasts` has each date of the series whose plan differs, and `totals` sums the horizon."""

    forecasts: pd.DataFrame
    totals: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(
        cls,
        given: Any,
        stored: Panel,
        forecaster: Forecaster,
        published: pd.DataFrame,
        unreconciled: pd.DataFrame,
    ) -> Self:
        """`given` is a path or a frame. The other two frames have KEYS and NUMBERS."""
        plan, everyone = forecaster.plan, without_stockouts(stored).with_new_items()
        planned, rows, notes = _replanned(Sheet.of(given), stored, everyone, forecaster)
        made = pa.concat_tables(_forecasts(planned, rows, forecaster)) if len(rows) else None
        new = made.select(KEYS + NUMBERS).to_pandas() if made else published[:0]
        old, before = (new[KEYS].merge(x, how="left")[NUMBERS] for x in (published, unreconciled))
        # What reconciliation added stays, but a closed period is zero and a count not negative.
        moved, is_open = new[NUMBERS] + old - before.fillna(old), new[NUMBERS].any(axis=1)
        moved = moved.mask((moved < 0) & (new[NUMBERS] >= 0), 0).mul(is_open, axis=0)
        forecasts = new[KEYS].assign(published=old["mean"], change=moved["mean"] - old["mean"])
        forecasts = forecasts.join(moved)
        ahead = published[plan.calendar.periods(pd.Index(published.ds)) > plan.end]
        sums = {"published": ahead.groupby("unique_id")["mean"].sum()}
        sums["change"] = forecasts.groupby("unique_id").change.sum()
        by_series = pd.DataFrame(sums).reindex(everyone.ids).fillna(0)
        groups = Groups.of(everyone, [EVERYTHING, *plan.settings.total_by])
        by_group = pd.DataFrame(groups.members @ by_series.to_numpy(), groups.names, [*sums])
        parts = by_group.assign(total_by=groups.groupings), by_series.assign(total_by=EACH_SERIES)
        totals = pd.concat(parts).query("change != 0 or total_by == @EVERYTHING")
        totals = totals.assign(name=totals.index, mean=totals.published + totals.change)
        columns = ["total_by", "name", "published", "change", "mean"]
        return cls(forecasts, totals[columns].reset_index(drop=True), notes)


def _replanned(
    sheet: Sheet, stored: Panel, everyone: Panel, forecaster: Forecaster
) -> tuple[Panel, np.ndarray, list[str]]:
    """The panel under the sheet's plan, the rows of `everyone` that differ, and notes."""
    plan, panel = forecaster.plan, forecaster.plan.for_models(stored)
    known = {words(name): name for name in reading_of(plan.settings).known}
    if not (columns := [name for name in sheet.names if words(name) in known]):
        choices = listed([*known.values()]) or "none, as it named none with --known"
        raise InputError(f"It has no column for a known covariate. The run has {choices}.")
    scope = Scope.of(sheet, columns, everyone, plan)
    if not scope.is_met.any():
        raise InputError(f"It has no date in the forecast, which is for {horizon_in_words(plan)}.")
    notes = [f"Columns not used: {listed(scope.unused)}."] * bool(scope.unused)
    if outside := int((~scope.is_met).sum()):
        notes.append(f"Left out {counted(outside, 'row')} outside {horizon_in_words(plan)}.")
    differs = np.zeros(len(everyone), bool)
    for column in columns:
        names = [name for name in stored.known if words(name.partition("=")[0]) == words(column)]
        if not panel.known.keys() & set(names):
            notes.append(f"The history shows no effect of {listed([column])} by itself.")
        is_share = sheet.cells[column].str.contains("%").rename("is_share")
        for name, numbers in _numbers(sheet, column, names, forecaster).items():
            if name in panel.known:
                cells = scope.cells.join(numbers.rename("number"), on="row").join(
                    is_share, on="row"
                )
                panel = _with_cells(panel, name, cells.dropna(), differs)
    return panel, np.flatnonzero(differs), notes


def _with_cells(panel: Panel, name: str, cells: pd.DataFrame, differs: np.ndarray) -> Panel:
    """Series past the panel's own are its new items. Those that change are marked in `differs`."""
    new, own = cells[cells.series >= len(panel)], cells[cells.series < len(panel)]
    if panel.new_items and len(new):
        new = new.assign(series=new.series - len(panel))
        panel = replace(
            panel, new_items=_with_cells(panel.new_items, name, new, differs[len(panel) :])
        )
    rows, periods = own.series.to_numpy(), own.period.to_numpy()
    was = panel.planned(name, rows, periods)
    values = np.where(own.is_share, was * (1 + own.number / 100), own.number)
    differs[rows[values != was]] = True
    return panel.replanned(name, rows, periods, values)


def _numbers(
    sheet: Sheet, column: str, names: list[str], forecaster: Forecaster
) -> dict[str, pd.Series]:
    """By the panel's covariate, each row's value. A blank keeps the published plan."""
    cells = sheet.cells[column].str.casefold()
    if "=" in names[0]:
        kinds = {name.partition("=")[2].casefold(): name for name in names}
        is_known = cells.isin([*kinds, ""]) | cells.str.fullmatch(f"none|{NO}")
        problem = f"{{cell}} in {{row}} is none of {listed([*kinds], 20)}."
        sheet.refuse(~is_known, problem, sheet.cells[column])
        return {name: (1.0 * (cells == kind)).mask(cells == "") for kind, name in kinds.items()}
    flags = np.select([cells.str.fullmatch(YES), cells.str.fullmatch(NO)], ["1", "0"], "")
    plain = sheet.cells.assign(**{column: np.where(flags == "", sheet.cells[column], flags)})
    settings = reading_of(forecaster.plan.settings)
    return {names[0]: replace(sheet, cells=plain).numbers(column, settings)}


def _forecasts(panel: Panel, rows: np.ndarray, forecaster: Forecaster) -> Iterator[pa.Table]:
    plan, old = forecaster.plan, rows[rows < len(panel)]

    def forecast(block: Panel) -> Iterator[tuple[str, pa.Table]]:
        yield "forecasts", forecaster.forecast_block(block, plan.end)

    if len(old):
        part = panel if plan.is_paired else panel.take(old)
        blocks = blocks_of(part, plan.horizon)
        yield from (table for _, table in map_blocks(forecast, part, blocks, plan.settings))
    if panel.new_items and len(new := rows[len(old) :] - len(panel)):
        panel = replace(panel, new_items=panel.new_items.take(new))
        yield dict(forecaster.predict_new_items(panel))["forecasts"]
