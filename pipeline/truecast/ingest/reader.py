"""The steps from a source to a reading, in order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from truecast.core import progress
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings, ReadSettings
from truecast.core.wording import counted, listed, quoted
from truecast.ingest.assembly import Draft, assemble
from truecast.ingest.cells.numbers import NumberFormat, decimal_mark
from truecast.ingest.layout.head import Head
from truecast.ingest.layout.roles import Layout, find_layout
from truecast.ingest.layout.spelling import spelled_as_in
from truecast.ingest.melting import ROWS, melt
from truecast.ingest.reading import Reading, Report
from truecast.ingest.sources.files import FILE, open_parts
from truecast.ingest.sources.part import Part
from truecast.ingest.sources.remote import on_disk
from truecast.ingest.sources.source import Source
from truecast.ingest.sources.typed import open_frame
from truecast.ingest.table import load
from truecast.ingest.timing import as_of
from truecast.ingest.timing.timeline import find_timeline


def read(source: str, settings: ReadSettings) -> Reading:
    """Read a file, a folder, a glob or a URL."""
    with on_disk(source, settings.query) as path, _with_local_future(settings) as local:
        return finish(*draft(Source(open_parts(path, local)), local), settings)


def read_frame(frame: Any, settings: ReadSettings, plan: Any = None) -> Reading:
    """As a file of the same layout. A `plan` is another frame, with values of known covariates."""
    planned = [] if plan is None else [replace(open_frame(plan), name="the plan", precedence=2)]
    with _with_local_future(settings) as local:
        return finish(*draft(Source([open_frame(frame)]), local, planned), settings)


@contextmanager
def _with_local_future(settings: ReadSettings) -> Iterator[ReadSettings]:
    with on_disk(settings.future or "") as future:
        yield settings.model_copy(update={"future": future or None})


def draft(
    source: Source, settings: ReadSettings, planned: Sequence[Part] = ()
) -> tuple[Draft, Report]:
    report = Report()
    settings = spelled_as_in(source, settings)
    if settings.combine == "count":
        source, settings = _with_ones_to_sum(source, settings)
    future = _future_parts(settings)
    if settings.like:  # a new item may be in the plan alone
        like = Source([*source.parts, *future]).find(settings.like, "--like")
        settings = settings.model_copy(update={"like": like})
    described = _label_columns(source, settings)  # they are read as static covariates are
    settings = settings.model_copy(update={"static": settings.static + described})
    head = Head(source, settings.missing)
    layout = find_layout(head, settings)
    source.require(list(layout.values))
    _describe_layout(source, layout, report)

    labels, numbers = _columns_to_load(head, layout, settings)
    form = _number_format(source, head, numbers, settings)
    table = load(_with_future(source, [*future, *planned], layout), labels, numbers, form)
    progress.report(0.6)
    seen = melt(table, layout, settings, report)
    typed = {name: table.labels[name].distinct.type for name in seen.keys if name in table.labels}
    report.integer_keys = [name for name in typed if pa.types.is_integer(typed[name])]
    for name in set(layout.keys) - {*settings.static, settings.tier_column}:
        del table.labels[name]  # the observations know their series, so free the memory
    timeline = (as_of.timeline if settings.as_of else find_timeline)(seen, settings, report)
    progress.report(0.75)
    made = assemble(seen, timeline, form, settings, described, report)

    kept = made.panel.keys | made.panel.static | made.panel.labels
    used = {*numbers, *labels} - set(layout.keys) | {*kept, FILE}
    if unused := [name for name in head.names if name not in used and not head.is_empty(name)]:
        report.note("not used", listed(unused))
    return made, report


def finish(made: Draft, report: Report, settings: ReadSettings) -> Reading:
    _describe_panel(panel := made.finished(settings), report)
    return Reading(panel=panel, **vars(report))


def _label_columns(source: Source, settings: ReadSettings) -> list[str]:
    named = settings.label_columns if isinstance(settings, ForecastSettings) else []
    taken = {*settings.static, *settings.value, *settings.past, *settings.known, settings.time}
    found = dict.fromkeys(filter(None, [*source.found(named), settings.like]))
    return [name for name in found if name not in taken]


def _with_ones_to_sum(source: Source, settings: ReadSettings) -> tuple[Source, ReadSettings]:
    if settings.value:
        raise InputError("--combine count counts rows, so it takes no --value. Leave that out.")
    parts = [replace(part, constants=part.constants | {ROWS: "1"}) for part in source.parts]
    return Source(parts), settings.model_copy(update={"value": [ROWS], "combine": "sum"})


def _columns_to_load(
    head: Head, layout: Layout, settings: ReadSettings
) -> tuple[list[str], list[str]]:
    """Those to hold as labels, and those to hold as numbers, with the values first."""
    varying = [*settings.past, *settings.known, *filter(None, [settings.stockout])]
    if varying and layout.stamps:
        raise InputError("--past, --known and --stockout need a table with a row for each date.")
    late = [n for n in varying if head.is_empty(n) and not head.has(n, "x")]  # x marks a date
    numbers = [name for name in varying if head.is_numeric(name) or name in late]
    labels = [*layout.time.values(), *layout.keys, *settings.static]
    labels += [name for name in (*varying, settings.tier_column) if name and name not in numbers]
    return labels, [*layout.values, *numbers]


def _number_format(
    source: Source, head: Head, numbers: list[str], settings: ReadSettings
) -> NumberFormat:
    if settings.decimal:
        return NumberFormat("." if settings.decimal == "point" else ",", settings.missing)
    neighbours = head.cells(*filter(head.is_numeric, head.names))
    mark = decimal_mark(head.cells(*numbers), neighbours, source.parts[0].delimiter)
    return NumberFormat(mark, settings.missing)


def _future_parts(settings: ReadSettings) -> list[Part]:
    if not settings.future:
        return []
    if not (columns := [*settings.known, *filter(None, [settings.like])]):
        raise InputError("--future holds values of known covariates. Name them with --known.")
    parts = open_parts(settings.future, settings.model_copy(update={"sheet": None}))
    Source(parts).require(columns)
    return [replace(part, precedence=1) for part in parts]


def _with_future(source: Source, planned: Sequence[Part], layout: Layout) -> Source:
    """The rows of a plan go below the others, as rows without a value."""
    whole = Source(source.parts + [part.without(layout.values) for part in planned])
    for name in layout.time.values():
        whole.require([name])
    return whole


def _describe_layout(source: Source, layout: Layout, report: Report) -> None:
    report.value_columns = list(layout.values)
    if len(layout.values) == 1 and not layout.stamps and ROWS not in layout.values:
        report.inferred["value"] = report.value_columns
    first, files = source.parts[0], len(source.parts)
    if FILE in first.constants:
        report.note("source", "{}", {"file": files})
    else:
        report.note("source", first.form)
    across = [f"the names of {counted(len(layout.stamps), 'column')}"] * bool(layout.stamps)
    report.note("time", " with ".join([*map(quoted, layout.time.values()), *across]))
    report.note("value", listed(list(layout.values), 4))
    if first.first_row > 2:
        report.note("skipped", f"{counted(first.first_row - 2, 'row')} above the header")


def _describe_panel(panel: Panel, report: Report) -> None:
    first, last = map(panel.calendar.name, (panel.starts.min(), panel.ends.max()))
    report.note("span", f"{first} to {last}")
    report.note("series", f"{len(panel):,}: {listed(panel.ids, 3)}")
    report.note("values", f"{panel.y.count:,}")
    if panel.stockouts:
        flagged = int(np.isfinite(panel.stockouts.values).sum())
        report.note("stock-outs", counted(flagged, "period"))
    if panel.new_items:
        report.note("new items", f"{len(panel.new_items):,}: {listed(panel.new_items.ids, 3)}")
    for kind in ("static", "past", "known"):
        if names := list(getattr(panel, kind)):
            report.note(f"{kind} covariates", listed(names))
