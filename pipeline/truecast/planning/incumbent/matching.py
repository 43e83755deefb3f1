"""Which of their forecasts can be scored beside ours, and at which cutoffs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.columns import to_table
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings, reading_of
from truecast.core.settings.forecasting import horizon_of
from truecast.core.wording import counted, quoted
from truecast.planning.files import prefixed
from truecast.planning.incumbent.reading import NUMBERS, read_forecasts
from truecast.prepare.profile import assign_tiers
from truecast.tables import QUANTILES

USUAL_CUTOFFS = 12
_PLACE = ["model", "row", "cutoff", "ds"]


@dataclass(frozen=True)
class Incumbent:
    cutoffs: list[int]
    tables: list[tuple[str, pa.Table]]
    notes: list[str]

    @classmethod
    def of(cls, path: str, panel: Panel, settings: ForecastSettings) -> Incumbent:
        reading = reading_of(settings)
        prefix = f"Your forecasts in {Path(path).name}:"
        with prefixed(prefix):
            rows, notes = read_forecasts(path, settings.against_columns, panel, reading)
            rows = _scorable(rows, panel, settings, notes)
        cutoffs = sorted(rows.cutoff.unique().tolist())
        return cls(cutoffs, _tables(rows, panel, settings), [" ".join([prefix, *notes])])


def _scorable(
    rows: pd.DataFrame, panel: Panel, settings: ForecastSettings, notes: list[str]
) -> pd.DataFrame:
    """Adds to `notes` what it leaves out."""

    def keep(wanted: pd.Series, otherwise: str) -> pd.DataFrame:
        if left_out := int((~wanted).sum()):
            notes.append(f"Left out {counted(left_out, 'forecast')} {otherwise}.")
        if not wanted.any():
            raise InputError(" ".join(["None can be scored.", *notes]))
        return rows[wanted]

    horizon, most = horizon_of(panel.calendar, settings), settings.origins or USUAL_CUTOFFS
    rows = keep(rows.row >= 0, "of unknown series")
    rows = rows.assign(step=rows.ds - rows.cutoff, y=_values(panel, rows.row, rows.ds))
    rows = keep(rows.step > 0, "for dates already seen at the cutoff")
    rows = keep(rows.y.notna() & (rows.cutoff < panel.common_end), "with no actual in the data")
    rows = keep(_values(panel, rows.row, rows.cutoff).notna(), "with no value at the cutoff")
    rows = keep(rows.step <= horizon, f"past the horizon (--horizon {rows.step.max()} takes all)")
    latest = rows.groupby(_PLACE).stated.transform("max")
    rows = keep(rows.stated == latest, "that a later one from the same period replaced")
    rows = _without_repeats(rows, panel)

    # A system is scored on the same columns throughout: those that it mostly fills.
    is_usual = rows[NUMBERS].notna().groupby(rows.model).transform("mean") > 0.5
    is_whole = (rows[NUMBERS].notna() | ~is_usual).all(axis=1)
    rows[NUMBERS] = rows[NUMBERS].where(is_usual)
    rows["q50"] = rows.q50.fillna(rows["mean"])
    rows = keep(is_whole & rows.q50.notna(), "with a blank, or with neither a point nor a median")
    is_copy = (rows.q50 == rows.y).groupby(rows.model).transform("all")
    rows = keep(~is_copy | is_copy.all(), "that only repeat the actuals")

    oldest = np.unique(rows.cutoff)[-most:][0]
    rows = keep(rows.cutoff >= oldest, f"before the latest {most} cutoffs (--origins takes more)")
    notes.insert(0, f"{len(rows):,} are scored, at {counted(rows.cutoff.nunique(), 'cutoff')}.")
    return rows


def _values(panel: Panel, rows: pd.Series, periods: pd.Series) -> pd.Series:
    return pd.Series(panel.values_at(rows.to_numpy(), periods.to_numpy()), rows.index)


def _without_repeats(rows: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    rows = rows.drop_duplicates([*_PLACE, *NUMBERS])
    for clash in rows[rows.duplicated(_PLACE)][:1].itertuples():
        date = panel.calendar.name(clash.ds)
        raise InputError(
            f"{quoted(panel.ids[clash.row])} has different forecasts for {date} from one cutoff. "
            f"Give one for each period of the data ({panel.calendar}). If they come from several "
            "systems, name the column that says which with --against-columns system=COLUMN."
        )
    return rows.copy()


def _tables(
    rows: pd.DataFrame, panel: Panel, settings: ForecastSettings
) -> list[tuple[str, pa.Table]]:
    series = rows.row.to_numpy()
    ages = rows.cutoff.to_numpy() - panel.starts[series] + 1
    has_quantiles = rows[list(QUANTILES)].count(axis=1) > 1
    rows = rows.assign(
        unique_id=panel.ids[series],
        tier=assign_tiers(panel, series, ages, settings.tier_bounds),
        interval_method=np.where(has_quantiles, "given", "none"),
        confidence=np.nan,
    )
    candidates = rows.drop_duplicates("model").assign(is_published=False, reach="given")
    return [
        (name, to_table(name, {c: frame[c].to_numpy() for c in frame}, panel.calendar))
        for name, frame in {"backtests": rows, "candidates": candidates}.items()
    ]
