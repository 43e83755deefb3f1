"""The steps from a source to a reading, in order."""

from typing import Any

import numpy as np

from truecast.errors import InputError
from truecast.ingest.assembly import assemble
from truecast.ingest.cells.numbers import NumberFormat, decimal_mark
from truecast.ingest.layout.head import Head
from truecast.ingest.layout.roles import Layout, find_layout
from truecast.ingest.layout.times import dates_in_names
from truecast.ingest.observations import observe
from truecast.ingest.reading import Reading
from truecast.ingest.report import Report
from truecast.ingest.sources.files import open_parts
from truecast.ingest.sources.part import Part
from truecast.ingest.sources.source import Source
from truecast.ingest.sources.typed import open_frame
from truecast.ingest.table import load
from truecast.ingest.timing.timeline import find_timeline
from truecast.ingest.wording import counted, listed, quoted
from truecast.panel import Panel
from truecast.settings import ReadSettings


def read(source: str, settings: ReadSettings) -> Reading:
    """Read a file, a folder or a glob."""
    return _read(open_parts(source, settings), settings)


def read_frame(frame: Any, settings: ReadSettings) -> Reading:
    """Read a pandas frame, or any other that Arrow can take, as a file of the same layout."""
    return _read([open_frame(frame)], settings)


def _read(parts: list[Part], settings: ReadSettings) -> Reading:
    source, report = Source(parts), Report()
    if not any(len(part.head) for part in parts):
        raise InputError(f"There are no rows of data in {parts[0].name}.")
    settings = _spelled_as_in(source, settings)
    head = Head(source, settings.missing)
    layout = find_layout(head, settings)
    source.require(list(layout.values))
    _describe_layout(source, layout, report)
    if settings.future:
        source = Source(
            parts + open_parts(settings.future, settings.model_copy(update={"sheet": None}))
        )
    for name in [*layout.time.values(), *(settings.known if settings.future else [])]:
        source.require([name])

    varying = settings.past + settings.known
    if varying and layout.stamps:
        raise InputError("--past and --known need a table with a row for each date.")
    numbers = [*layout.values, *(n for n in varying if head.is_numeric(n) or head.is_empty(n))]
    labels = [
        *layout.time.values(),
        *layout.keys,
        *settings.static,
        *filter(None, [settings.tier_column]),
    ]
    labels += [name for name in varying if name not in numbers]
    form = NumberFormat(_decimal(head, numbers, parts[0], settings), settings.missing)
    table = load(source, labels, numbers, form)

    seen = observe(table, layout, settings, report)
    _refuse_blank(seen.y, layout, report)
    timeline = find_timeline(seen, settings, report)
    panel = assemble(seen, timeline, form, settings, report)
    used = {
        *numbers,
        *layout.time.values(),
        *panel.keys,
        *panel.static,
        *varying,
        settings.tier_column,
    }
    if unused := [name for name in head.names if name not in used and not head.is_empty(name)]:
        report.note("not used", listed(unused))
    _describe_panel(panel, report)
    return Reading(panel, len(table), report.summary, report.findings)


def _spelled_as_in(source: Source, settings: ReadSettings) -> ReadSettings:
    """The settings, with each column named as the table spells it."""
    if settings.future and not settings.known:
        raise InputError(
            "--future holds values of known covariates. Name their columns with --known."
        )
    spelled: dict[str, Any] = {}
    for field in ("id", "time", "value", "tier_column", "static", "past", "known"):
        given, flag = getattr(settings, field), "--" + field.replace("_", "-")
        if isinstance(given, str):
            spelled[field] = source.find(given, flag)
        elif given and not _is_special(field, given, source):
            spelled[field] = list(dict.fromkeys(source.find(name, flag) for name in given))
    settings = settings.model_copy(update=spelled)
    roles = [*settings.id, *settings.value, *settings.past, *settings.known, settings.time]
    for name in filter(None, roles):
        if roles.count(name) > 1:
            raise InputError(f"The column {quoted(name)} is named for two roles. Keep one.")
    return settings


def _is_special(field: str, given: list[str], source: Source) -> bool:
    """--id none, or the --value that columns such as "Sales Jan 2024" share."""
    if field == "value":
        variables = {variable for variable, _ in dates_in_names(source.names).values()}
        return {name.lower() for name in given} <= variables - {n.lower() for n in source.names}
    return field == "id" and given == ["none"]


def _decimal(head: Head, numbers: list[str], part: Part, settings: ReadSettings) -> str:
    if settings.decimal:
        return "." if settings.decimal == "point" else ","
    neighbours = [name for name in head.names if head.is_numeric(name)]
    return decimal_mark(head.cells(*numbers), head.cells(*neighbours), part.delimiter)


def _refuse_blank(y: np.ndarray, layout: Layout, report: Report) -> None:
    if np.isnan(y).all():
        problems = [finding.message for finding in report.findings]
        blank = f"There are no values to forecast: every cell under {listed(list(layout.values), 3)} is blank."
        raise InputError(problems[0] if problems else blank)


def _describe_layout(source: Source, layout: Layout, report: Report) -> None:
    first = source.parts[0]
    report.note(
        "source", first.form if len(source.parts) == 1 else counted(len(source.parts), "file")
    )
    across = [f"the names of {counted(len(layout.stamps), 'column')}"] * bool(layout.stamps)
    report.note("time", " with ".join([*map(quoted, layout.time.values()), *across]))
    report.note("value", listed(list(layout.values), 4))
    if first.first_row > 2:
        report.note("skipped", f"{counted(first.first_row - 2, 'row')} above the header")


def _describe_panel(panel: Panel, report: Report) -> None:
    first, last = panel.calendar.dates(np.array([panel.starts.min(), panel.ends.max()]))
    form = "%Y-%m-%d %H:%M" if panel.calendar.unit == "minute" else "%Y-%m-%d"
    report.note("span", f"{first:{form}} to {last:{form}}")
    report.note("series", f"{len(panel):,}: {listed(panel.ids, 3)}")
    report.note("values", f"{len(panel.y.values) - np.isnan(panel.y.values).sum():,}")
    for kind, columns in {"static": panel.static, "past": panel.past, "known": panel.known}.items():
        if columns:
            report.note(f"{kind} covariates", listed(list(columns)))
