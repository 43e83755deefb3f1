"""A source that is read in partitions, each where a worker is, and joined on disk."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from truecast import ingest
from truecast.core import progress
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import Settings
from truecast.core.wording import quoted
from truecast.ingest import limits
from truecast.ingest.assembly import Draft
from truecast.ingest.partitions import Outline, Partition, require_agreement
from truecast.ingest.reader import finish
from truecast.ingest.reading import Report
from truecast.quality.profiling.division import Division
from truecast.runner.cluster import ClusterError, Map
from truecast.warehouse.store import join_panels, load_panel, save_panel


@dataclass(kw_only=True)
class DividedReading(ingest.Reading):
    files: list[Path]  # each partition's panel
    owners: np.ndarray  # the place among them of each series


def division(reading: ingest.Reading, earlier: Path | None, each: Map) -> Division | None:
    """For the checks. `earlier` is the previous delivery's panel."""
    if not isinstance(reading, DividedReading):
        return None
    loaders: list = [partial(load_panel, file) for file in reading.files]
    return Division(loaders, reading.owners, partial(load_panel, earlier or Path()), each)


def read(
    partitions: list[Partition], settings: Settings, folder: Path, each: Map
) -> ingest.Reading:
    """Apart, unless that could give another result than reading all the files together."""
    try:
        return _read_apart(partitions, settings, folder, each)
    except ClusterError:
        raise
    except InputError as error:
        reason = f"They cannot be read apart. {error}"
    rows = sum(partition.rows for partition in partitions)
    limits.refuse_past(limits.MAX_CELLS, rows, "The files have {} rows", reason)
    reading = ingest.read(settings.file, settings)
    reading.note("partitions", reason)
    return reading


def _read_apart(
    partitions: list[Partition], settings: Settings, folder: Path, each: Map
) -> DividedReading:
    if settings.future:
        raise InputError("The file of --future holds the plans of them all.")
    files = [folder / f"{number}.arrow" for number in range(len(partitions))]
    work, tasks = partial(_read_one, settings), [*zip(partitions, files, strict=True)]
    outlines = [*each(work, tasks[:2])]
    require_agreement(outlines, settings)
    _join(files[:2])  # files by date share their series, which two are enough to show
    with progress.part(0, 0.9):
        outlines += progress.track(each(work, tasks[2:]), len(tasks) - 2)
    require_agreement(outlines, settings)
    panel, owners = _join([*files, *filter(Path.exists, map(_new_items, files))])
    is_new = owners >= len(files)
    report = Report.merged([outline.report for outline in outlines])
    report.note("partitions", f"{len(files):,} were read apart")
    reading = finish(Draft(panel, is_new, outlines[0].form), report, settings)
    return DividedReading(**vars(reading), files=files, owners=owners[~is_new])


def _read_one(settings: Settings, task: tuple[Partition, Path]) -> Outline:
    partition, file = task
    made, outline = partition.read(settings)
    for path, rows in ((file, ~made.is_new), (_new_items(file), made.is_new)):
        if rows.any():
            save_panel(made.panel if rows.all() else made.panel.take(np.flatnonzero(rows)), path)
    return outline


def _new_items(file: Path) -> Path:
    return file.with_stem(f"{file.stem}-new")


def _join(files: list[Path]) -> tuple[Panel, np.ndarray]:
    panel, owners = join_panels(files)
    for shared in panel.ids[1:][panel.ids[1:] == panel.ids[:-1]][:1]:
        raise InputError(f"The series {quoted(shared)} is in several files.")
    return panel, owners
