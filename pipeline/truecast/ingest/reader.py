"""The steps from a source to a reading, in order."""

import glob
from pathlib import Path

import numpy as np
import pandas as pd

from truecast.calendar import Calendar
from truecast.errors import InputError
from truecast.ingest.reading import Finding, Reading
from truecast.panel import Panel, Ragged, offsets_of
from truecast.settings import ReadSettings


def source_files(source: str) -> list[Path]:
    path = Path(source)
    paths = path.iterdir() if path.is_dir() else map(Path, glob.glob(source))  # noqa: PTH207
    files = [path] if path.is_file() else sorted(file for file in paths if file.is_file())
    if not files:
        raise InputError(f"There is no file at {source}.")
    return files


def read(source: str, settings: ReadSettings) -> Reading:
    frames = [
        pd.read_parquet(file)
        if file.suffix == ".parquet"
        else pd.read_csv(file, dtype=str, keep_default_na=False)
        for file in source_files(source)
    ]
    return read_frame(pd.concat(frames), settings)


def read_frame(frame: pd.DataFrame, settings: ReadSettings) -> Reading:
    time, value = settings.time or "ds", (settings.value or ["y"])[0]
    if time not in frame or value not in frame:
        raise InputError(f"Columns {time} and {value} are needed. Use --time and --value.")
    key = (settings.id or ["unique_id"])[0]
    rows = pd.DataFrame(
        {
            "id": frame[key].astype(str) if key in frame else value,
            "ds": pd.to_datetime(frame[time]),
            "y": pd.to_numeric(frame[value], errors="coerce"),
        }
    )
    calendar = _calendar(pd.DatetimeIndex(rows.ds.unique()).sort_values())
    rows = rows.dropna().drop_duplicates()
    findings = []
    if conflicts := int(rows.duplicated(["id", "ds"]).sum()):
        findings = [Finding("conflicting_duplicates", conflicts, "Some rows conflict.")]
    rows["period"] = calendar.periods(pd.DatetimeIndex(rows.ds))
    series, ids = pd.factorize(rows.id, sort=True)
    spans = rows.period.groupby(series).agg(["min", "max"])
    starts = spans["min"].to_numpy()
    offsets = offsets_of(spans["max"].to_numpy() - starts + 1)
    y = np.full(offsets[-1], np.nan)
    y[offsets[series] + rows.period.to_numpy() - starts[series]] = rows.y
    panel = Panel(ids.to_numpy(object), starts, Ragged(y, offsets), calendar)
    return Reading(panel, len(frame), {"series": str(len(panel))}, findings)


def _calendar(dates: pd.DatetimeIndex) -> Calendar:
    if len(dates) < 2:
        raise InputError("One date does not show a frequency. Give it with --freq.")
    minutes = dates.values.astype("datetime64[m]").astype(np.int64)
    step = int(np.diff(minutes).min())
    if step < 1440:
        return Calendar("minute", step, int(minutes[0] % step))
    if step < 28 * 1440:
        return Calendar("day", step // 1440, int(minutes[0] // 1440 % (step // 1440)))
    months = dates.values.astype("datetime64[M]").astype(np.int64)
    stride = int(np.diff(months).min())
    return Calendar("month", stride, int(months[0] % stride), int(dates.day.max()))
