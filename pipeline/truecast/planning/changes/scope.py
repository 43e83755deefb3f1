"""Which series and dates each row is about."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.panel import Panel, ranges
from truecast.core.settings import ReadSettings, reading_of
from truecast.core.wording import listed
from truecast.engine.late import have_stopped
from truecast.engine.plan import BacktestPlan
from truecast.hierarchy.groups import EVERYTHING, Groups
from truecast.ingest.cells.dates import CLOCK, YEAR, are_dates, read_dates, read_steps
from truecast.ingest.cells.days import MONTH
from truecast.ingest.cells.text import as_text, matches
from truecast.ingest.limits import refuse_past
from truecast.planning.changes.sheet import Sheet
from truecast.planning.files import ID, moments, named, words

MOST_CELLS = 20_000_000
GROUP = "group"
_FIRST = r"(date |valid )?(from|start|first|begin)( date| ds| day)?"
_LAST = r"(date |valid )?(to|end|last|until|through)( date| ds| day)?"
_DATE = "ds|dates?|day|week|month|period|time(stamp)?|range"
_RANGE = r" ?\.\. ?| (?:-|–|to) "
_A_MONTH = rf"{YEAR}[-/. ](?:\d\d?|{MONTH})|\d\d?[-/.]{YEAR}|{MONTH}[-/., ']*(?:{YEAR}|\d\d)"


@dataclass(frozen=True)
class Scope:
    cells: pd.DataFrame  # the sheet's `row`, the panel's `series`, and the `period`
    is_named: pd.Series  # whether each row names any series or group
    is_met: pd.Series  # whether it has a date in the horizon
    unused: list[str]

    @classmethod
    def of(cls, sheet: Sheet, taken: list[str], panel: Panel, plan: BacktestPlan) -> Self:
        """`taken` are the columns that hold the changes themselves."""
        free = [name for name in sheet.names if name not in taken]
        traits = _traits(free, panel, plan)
        free = [name for name in free if name not in traits]
        dated = _date_columns(sheet, free, reading_of(plan.settings))
        unused = [name for name in free if name not in dated and sheet.cells[name].any()]
        pairs = _series(sheet, traits, ~have_stopped(panel, plan.end, plan.settings))
        # A column that is not understood may have been meant to narrow a group.
        is_group = pairs.row.value_counts().reindex(sheet.cells.index) > 1
        for name in unused:
            sheet.refuse(
                is_group & (sheet.cells[name] != ""),
                f"{{row}} is about several series, and its column {listed([name])} is not one that "
                "the run knows. Name that with --total-by or --static, or remove it.",
            )
        firsts, lasts = _periods(sheet, dated, plan.calendar, reading_of(plan.settings))
        origins = np.maximum(panel.ends[pairs.series], plan.end)
        first = np.maximum(firsts[pairs.row].to_numpy(), origins + 1)
        last = np.minimum(lasts[pairs.row].to_numpy(), origins + plan.horizon)
        counts = (last + 1 - first).clip(0)
        refuse_past(MOST_CELLS, counts.sum(), "It changes {} forecasts", "Narrow its rows.")
        cells = pairs.loc[pairs.index.repeat(counts)].assign(period=ranges(first, counts))
        is_met = pd.Series(sheet.cells.index.isin(cells.row), sheet.cells.index)
        is_named = (sheet.cells[[*traits]] != "").any(axis=1) | (len(panel) == 1)
        return cls(cells.reset_index(drop=True), is_named, is_met, unused)


def horizon_in_words(plan: BacktestPlan) -> str:
    return " to ".join(map(plan.calendar.name, (plan.end + 1, plan.end + plan.horizon)))


def _traits(names: list[str], panel: Panel, plan: BacktestPlan) -> dict[str, list[pd.Series]]:
    """For each column that names series, the labels by series that its cells may match."""

    def text(column: np.ndarray) -> pd.Series:
        return as_text(pa.array(column)).to_pandas()

    columns = panel.labels | panel.static | panel.keys
    spelled = {words(name): name for name in columns}
    traits = {name: [text(panel.ids)] for name in named(ID, names)}
    for name in named(GROUP, names):
        groups = Groups.of(panel, plan.settings.total_by)
        traits[name] = [pd.Series(groups.names[codes]) for codes in groups.codes.values()]
        traits[name] += map(text, columns.values())
    keys = {name: words(name).removesuffix(" (key)") for name in names}  # as `export` writes some
    return traits | {n: [text(columns[spelled[key]])] for n, key in keys.items() if key in spelled}


def _series(
    sheet: Sheet, traits: dict[str, list[pd.Series]], is_active: np.ndarray
) -> pd.DataFrame:
    """Each row with each series that has all the labels that it gives."""
    wanted = pd.DataFrame(index=sheet.cells.index)
    labels: dict[str, pd.Series] = {}
    for name, choices in traits.items():
        cells = sheet.cells[name]
        is_open = cells != ""
        for own in choices:  # the first that has the cell
            found = _as_spelled(cells[is_open], own).dropna()
            labels[key := str(len(labels))], wanted[key] = own, found
            is_open[found.index] = False
        is_open &= ~cells.str.casefold().isin([EVERYTHING, "*"])
        sheet.refuse(is_open, f"No series has {{cell}} as its {words(name)}, in {{row}}.", cells)
    series = pd.DataFrame(labels | {"series": np.arange(len(is_active))})[is_active]
    wanted["all"], series["all"] = "", ""
    pairs = []
    for _, rows in wanted.groupby([wanted[key].notna() for key in wanted]):
        rows = rows.dropna(axis=1)
        sizes = series.groupby([*rows]).size().rename("size").reset_index()
        size = rows.merge(sizes)["size"].sum()
        refuse_past(MOST_CELLS, size, "Its rows name {} series in all", "Narrow them.")
        pairs.append(rows.reset_index(names="row").merge(series, on=[*rows])[["row", "series"]])
    found = pd.concat(pairs).sort_values(["row", "series"], ignore_index=True)
    is_matched = pd.Series(wanted.index.isin(found.row), wanted.index)
    sheet.refuse(~is_matched, "{row} matches no series that is still forecast.")
    return found


def _as_spelled(cells: pd.Series, labels: pd.Series) -> pd.Series:
    """Exactly, or else whatever the letter case and the leading zeros that a spreadsheet drops."""

    def folded(text: pd.Series) -> pd.Series:
        return text.str.casefold().str.lstrip("0'")

    distinct = labels.drop_duplicates()
    if (is_exact := cells.isin(distinct)).all():
        return cells
    loose = distinct.set_axis(folded(distinct))
    return cells.where(is_exact, folded(cells).map(loose[~loose.index.duplicated(keep=False)]))


def _date_columns(sheet: Sheet, names: list[str], settings: ReadSettings) -> list[str]:
    """That of the first date, and perhaps that of the last."""
    own = [name for name in names if words(name) == words(settings.time or "")]
    firsts = [*own, *named(_DATE, names), *named(_FIRST, names)]
    firsts = (
        firsts
        or named("step|t", names)
        or [name for name in names if are_dates(pa.array(sheet.cells[name]))]
    )
    if not firsts:
        raise InputError("It has no dates. Give a column named date, or two named from and to.")
    return [*dict.fromkeys([firsts[0], *named(_FIRST, names)[:1]]), *named(_LAST, names)[:1]]


def _periods(
    sheet: Sheet, names: list[str], calendar: Calendar, settings: ReadSettings
) -> tuple[pd.Series, pd.Series]:
    """The first and the last of each row. A month, or a day in finer data, stands for all of it."""
    given = sheet.cells[names].where(sheet.cells[names] != "")
    starting = given.drop(columns=named(_LAST, names))
    sheet.refuse(starting.count(axis=1) > 1, f"{{row}} has a date in both {listed([*starting])}.")
    first, last = (given.stack().groupby(level=0).agg(end) for end in ("first", "last"))
    sheet.refuse(given.count(axis=1) == 0, "{row} has no date.")
    ends = pd.concat([first.str.split(_RANGE).str[0], last.str.split(_RANGE).str[-1]])
    codes, distinct = pd.factorize(ends)
    text = pa.array(distinct, pa.string())
    dates = read_steps(text) if calendar.unit == "step" else read_dates(text, settings.date_order)
    starts = moments(calendar, dates)
    is_unread = pd.Series(starts.isna()[codes], ends.index).groupby(level=0).any()
    sheet.refuse(
        is_unread, "{cell} in {row} is not a date.", first.where(first == last, first + " " + last)
    )
    stops = starts
    if calendar.is_finer_than_daily and not matches(text, rf".*{CLOCK}.*").any():
        stops = starts + pd.DateOffset(days=1, minutes=-1)
    if calendar.is_finer_than_monthly:
        stops = stops.where(~matches(text, _A_MONTH), starts + pd.DateOffset(months=1, minutes=-1))
    firsts = pd.Series(calendar.periods(starts)[codes[: len(first)]], first.index)
    lasts = pd.Series(calendar.periods(stops)[codes[len(first) :]], first.index)
    sheet.refuse(lasts < firsts, "{row} ends before it starts.")
    return firsts, lasts
