"""Parquet files in groups that can be read apart, and whether that was as good as together."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.ingest.assembly import Draft
from truecast.ingest.cells.numbers import NumberFormat
from truecast.ingest.reader import draft
from truecast.ingest.reading import Report
from truecast.ingest.sources.files import named, open_among_others
from truecast.ingest.sources.listing import source_files
from truecast.ingest.sources.source import Source

FEWEST_ROWS = 1_000_000  # enough to judge the layout and the gaps by


@dataclass(frozen=True)
class Outline:
    """What the reading of a partition has to tell, without its values."""

    report: Report
    form: NumberFormat
    calendar: Calendar
    columns: list[str]
    span: tuple[int, int]


@dataclass(frozen=True)
class Partition:
    files: dict[Path, str]  # each with its name among all the files
    rows: int

    def read(self, settings: ReadSettings) -> tuple[Draft, Outline]:
        parts = [open_among_others(file, name, settings) for file, name in self.files.items()]
        made, report = draft(Source(parts), settings)
        panel, is_old = made.panel, ~made.is_new
        columns = [*panel.keys, *panel.labels, *panel.static, *panel.past, *panel.known]
        span = int(panel.starts.min()), int(panel.ends[is_old].max())
        return made, Outline(report, made.form, panel.calendar, columns, span)


def partitions_of(source: str) -> list[Partition]:
    """Neighbouring folders, or the files of one, gathered until they have enough rows."""
    try:
        names = named(source_files(source))
        sizes = {file: pq.read_metadata(file).num_rows for file in names}
    except OSError, pa.ArrowException:  # only Parquet tells its size
        return []
    folders = [list(files) for _, files in groupby(names, lambda file: file.parent)]
    units = folders if len(folders) > 1 else [[file] for file in names]
    files: dict[Path, str] = {}
    partitions, rows, left = [], 0, sum(sizes.values())
    for unit in units:
        files |= {file.absolute(): names[file] for file in unit}
        rows += sum(map(sizes.__getitem__, unit))
        if min(rows, left - rows) >= FEWEST_ROWS or unit is units[-1]:
            partitions.append(Partition(files, rows))
            files, rows, left = {}, 0, left - rows
    return partitions


def require_agreement(outlines: list[Outline], settings: ReadSettings) -> None:
    """Where they differ, only a reading of all the rows together can settle it."""
    # A blocked reading has not judged its gaps, and will stop the run whatever they mean.
    zeros = {x.report.inferred.get("absent") == "zero" for x in outlines if not x.report.is_blocked}
    judged: dict[str, list] = {
        "their calendars": [x.calendar for x in outlines],
        "their columns": [(x.columns, x.report.summary["time"]) for x in outlines],
        "their values": [(x.report.value_columns, x.form) for x in outlines],
        "what a date without a row means": [*zeros],
    }
    for x in outlines:
        for what, choice in x.report.judged.items():
            judged.setdefault(what, []).append(choice)
    # Zeros, plans and stock-outs run to the last date, and a stray is one far from all dates.
    if any(zeros) or settings.known or settings.like or settings.stockout:
        judged["their last dates"] = [x.span[1] for x in outlines]
    firsts, lasts = zip(*(x.span for x in outlines), strict=True)
    strayed = [x.span for x in outlines if any(f.kind == "stray_dates" for f in x.report.findings)]
    judged["which dates are strays"] = [(min(firsts), max(lasts)), *strayed]
    for what, choices in judged.items():
        if any(choice != choices[0] for choice in choices):
            raise InputError(f"The files differ in {what}.")
    if any(x.report.has_shared_rows for x in outlines):
        raise InputError("Some rows have no id, and hold covariates for every series.")
